"""The other commands and options: a large input against one a tenth of its size, or an option against its absence."""

from inputs import folder_of_cases, log_of
from measure import SCRATCH, TYPESCRIPT_CLIENT, command, kit, medians, pytest, row

ONE_LANE = ("--sampling-role=client", "--sampling-revision=2025-11-25", "--sampling-transport=stdio")


def tenfold(work, size, commands_for):
    large, small = medians(3, [commands_for(size)], [commands_for(size // 10)])
    row(f"{work.format(f'{size:,}')} ({large.megabytes:.0f} MB against {small.megabytes:.0f} MB)", large, small)


def sizes():
    def own_cases(count, *options):
        cases = f"--sampling-cases={folder_of_cases(count)}"
        return kit(TYPESCRIPT_CLIENT, *ONE_LANE, cases, "--sampling-case=own/*", *options)

    def examples(count):
        return kit(TYPESCRIPT_CLIENT, *ONE_LANE, "--sampling-case=generated/one-fault", f"--sampling-examples={count}")

    tenfold("{} generated examples", 3000, examples)
    tenfold("`--collect-only` with {} own cases", 3000, lambda count: own_cases(count, "--collect-only"))
    tenfold(
        "{} own cases, half of them failing, with a report and a baseline",
        3000,
        lambda count: own_cases(
            count,
            f"--sampling-report=report-{count}",
            f"--sampling-baseline=baseline-{count}.yaml",
            f"--sampling-write-baseline=baseline-{count}.yaml",
        ),
    )
    tenfold("`report` on those {} results", 3000, lambda count: command("report", f"report-{count}/report.json"))
    tenfold(
        "`report` on two runs of {} results",
        3000,
        lambda count: command("report", *[f"report-{count}/report.json"] * 2),
    )
    tenfold("`check` on {} indented exchanges", 10_000, lambda count: command("check", log_of(count, indent=2)))
    tenfold("`check` on one request of {} messages", 30_000, lambda count: command("check", log_of(1, count)))


def options():
    variants = {
        "`--sampling-jobs=1`": ["--sampling-jobs=1"],
        "`--sampling-examples=0`": ["--sampling-examples=0"],
        "`--sampling-report`": ["--sampling-report=report"],
        "`--collect-only`": ["--collect-only"],
    }
    default, *costs = medians(3, *([kit(TYPESCRIPT_CLIENT, *ONE_LANE, *each)] for each in ([], *variants.values())))
    for work, cost in zip(variants, costs, strict=True):
        row(f"{work}, against the same run without it", cost, default)


def startup():
    (SCRATCH / "test_nothing.py").write_text("def test_nothing():\n    pass\n")
    commands = {
        "pytest without `--target`": pytest("test_nothing.py"),
        "`check` on one exchange": command("check", log_of(1)),
        "`requirements`": command("requirements"),
    }
    bare, *costs = medians(
        11, [pytest("test_nothing.py", "-p", "no:mcp_sampling")], *([each] for each in commands.values())
    )
    for work, cost in zip(commands, costs, strict=True):
        row(f"{work}, against pytest with the plugin disabled", cost, bare)


BENCHMARKS = (sizes, options, startup)
