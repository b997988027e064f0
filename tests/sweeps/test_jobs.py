"""Launches and cases that play side by side give the findings that one at a time would."""

import pytest

import kit
import running
import targets
from kit import V25
from targets import crowded
from targets.registry import Entry

# The errors come early, so that other cases follow them.
ANSWERS = ("control/sampling:*", "results/denied:*", "results/model-error:*", "results/no-content:*")


def run(folder, entry, *options, words=()):
    folder.mkdir(exist_ok=True)
    return running.run(folder, entry, *running.narrowed(entry), *options, words=words)


def run_client(folder, jobs, *words):
    entry = Entry(crowded.Client, V25, ("control/*", "params/temperature", "flow/answered"), silent=True)
    return run(folder, entry, f"--sampling-jobs={jobs}", words=words)


def run_server(folder, transport, *options, words=()):
    return run(folder, Entry(crowded.Server, V25, ANSWERS, transport, silent=True), *options, words=words)


@pytest.mark.parametrize(("jobs", "met"), [(1, False), (3, True)])
def test_launches_meet_only_if_they_may(tmp_path, jobs, met):
    assert (run_client(tmp_path, jobs).status, (tmp_path / "met").exists()) == (0, met)


@pytest.mark.parametrize("how", ["never-starts", "crashes", "hangs", "drops"])
def test_what_goes_wrong_only_beside_another_launch_is_no_finding(tmp_path, how):
    ran = run_client(tmp_path, 3, how)
    assert (tmp_path / "met").exists()
    assert (ran.status, ran.findings(), {each["outcome"] for each in ran.results}) == (0, [], {"passed"}), ran.output


@pytest.mark.parametrize(
    ("transport", "options", "met"),
    [
        ("stdio", ["--sampling-jobs=1"], False),
        ("http", ["--sampling-jobs=1"], False),
        ("stdio", ["--sampling-call=test_sampling={}"], False),
        ("http", ["--sampling-call=test_sampling={}"], False),
        ("http", ["--sampling-call=test_sampling={}", "--sampling-jobs=2"], True),
    ],
)
def test_a_users_own_tool_is_overlapped_only_if_they_say_so(tmp_path, transport, options, met):
    assert (run_server(tmp_path, transport, *options).status, (tmp_path / "met").exists()) == (0, met)


@pytest.mark.parametrize(
    ("transport", "how"),
    [
        ("stdio", "never-starts"),
        ("stdio", "crashes"),
        ("stdio", "hangs"),
        ("http", "crashes"),
        ("http", "hangs"),
        ("http", "samples-wrongly"),
    ],
)
def test_what_goes_wrong_only_beside_another_call_is_no_finding(tmp_path, transport, how):
    ran = run_server(tmp_path, transport, "--sampling-jobs=2", words=[how])
    assert (tmp_path / "met").exists()
    assert (ran.status, ran.findings(), {each["outcome"] for each in ran.results}) == (0, [], {"passed"}), ran.output


@pytest.mark.parametrize(("transport", "how"), [("stdio", "hangs-on-errors"), ("http", "hangs-with-a-lock")])
def test_a_server_that_hangs_is_blamed_for_those_cases_only(tmp_path, transport, how):
    ran = run_server(tmp_path, transport, "--sampling-jobs=2", words=[how])
    not_passed = {
        each["case"].partition(":")[0]: each["outcome"] for each in ran.results if each["outcome"] != "passed"
    }
    assert (ran.status, not_passed) == (1, {"results/denied": "failed", "results/model-error": "failed"}), ran.output
    assert {finding["requirement"] for finding in ran.findings()} == {"rpc.finish"}


def test_a_client_that_ignores_what_it_is_asked_to_declare_is_launched_less_and_judged_alike(tmp_path):
    def played(folder, *cases):
        ran = run(folder, Entry(crowded.Unheeding, V25, cases), "--sampling-jobs=1", "--sampling-transport=http")
        verdicts = {
            (each["case"], each["transport"]): (each["outcome"], [finding["cause"] for finding in each["findings"]])
            for each in ran.results
        }
        return (folder / "launches").read_text().split(), verdicts

    launches, verdicts = played(tmp_path / "all", "control/*")
    own_launches, on_their_own = played(tmp_path / "two", "control/context", "control/tasks")
    assert (len(launches), len(own_launches)) == (5 + 3, 2 + 2)
    assert on_their_own.items() <= verdicts.items()
    assert all(causes for _, causes in on_their_own.values())


def test_generated_cases_go_on_with_the_launch_for_tools(tmp_path):
    entry = Entry(crowded.Counted, V25, ("control/tools", "generated/legal-results"))
    ran = run(tmp_path, entry, "--sampling-examples=3")
    assert len((tmp_path / "launches").read_text().split()) == 1
    assert ran.outcomes("generated/legal-results") == {"passed"}


@pytest.mark.parametrize(("words", "launches"), [((), 1), (("dies-of-input",), 2)])
def test_the_launch_that_finds_the_role_plays_on_if_it_works(tmp_path, words, launches):
    options = [f"--sampling-revision={V25}", "--sampling-transport=stdio", "--sampling-case=control/sampling"]
    ran = kit.run(tmp_path, targets.command(crowded.Counted, *words), *options)
    assert (ran.status, len((tmp_path / "launches").read_text().split())) == (0, launches), ran.output
