"""Reading and checking the options."""

import json
import logging
import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest

from ..cases.yamlfile import InputError
from ..gate import baseline_file
from ..gate.baseline import Baseline
from ..gate.threshold import Threshold
from ..protocol.calls import PROMPT, RESOURCE
from ..protocol.messages import ROLES, TRANSPORTS, Obj
from ..protocol.revisions import REVISIONS
from ..report import files, secrets
from ..report.redaction import Redactor, is_plain
from ..report.text import one_line
from ..runner.settings import Settings
from ..transcript.case import FIXTURES
from ..transport import command_line
from . import target_option
from .flags import OPTIONS, SHORT_TARGET, flag, key

DEFAULT_EXAMPLES = 50
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([\t -~]*)", re.ASCII)
_CALL_FORM = """--sampling-call: must be a tool's name and a JSON object, as in 'summarize={"text": "Hi"}'"""
_RERUN_KEEPS = (
    "config",
    "url",
    "header",
    "env",
    "call",
    "answer",
    "allow-tool",
    "cases",
    "examples",
    "seed",
    "timeout",
    "own-model",
    "fail-on",
)


@dataclass(frozen=True)
class Options:
    settings: Settings
    given: dict[str, Any]  # with their secrets masked
    case_folders: list[Path]
    threshold: Threshold
    baseline: Baseline
    write_baseline: Path | None
    report: Path | None
    redact: Redactor
    target_flag: str

    @property
    def shown_target(self) -> str:
        return one_line(self.given["target"])

    def rerun(self, role: str, revision: str, transport: str, case_id: str) -> str:
        """The command that plays one case again."""
        given = {name: self.given[name] for name in _RERUN_KEEPS} | {"role": role, "revision": revision}
        given["transport"] = role == "client" and transport
        words = ["pytest", f"{self.target_flag}={command_line.quote(self.given['target'])}"]
        for name, value in (given | {"case": re.sub(r"[*?[]", r"[\g<0>]", case_id)}).items():
            for each in filter(None, value if isinstance(value, list) else [value]):
                words.append(flag(name) if each is True else f"{flag(name)}={command_line.quote(each)}")
        return one_line(" ".join(words))


def read(config: pytest.Config) -> Options:
    given: dict[str, Any] = {}
    paths: dict[str, Path] = {}  # what a relative path is relative to
    for name in OPTIONS:
        typed = config.getoption(key(name))
        given[name] = given_as(config, name)
        paths[name] = config.inipath.parent if typed is None and config.inipath else config.invocation_params.dir

    if hasattr(config, "workerinput"):  # pytest-xdist has shared the cores out already
        given["jobs"] = given["jobs"] or "1"

    def path(name: str) -> Path | None:
        return paths[name] / Path(given[name]).expanduser() if given[name] else None

    config_path = path("config")
    settings, shown, redact = _configured(given, config_path) if config_path else settings_from(given)
    baseline, written, report = path("baseline"), path("write-baseline"), path("report")
    if written and written.exists():
        baseline_file.read(written)  # a file that cannot be updated is refused now, not after the run
    for name, folder in (("report", report), ("write-baseline", written and written.parent)):
        if folder and not next(each for each in (folder, *folder.parents) if each.exists()).is_dir():
            raise InputError(f"{flag(name)}: {folder} is not a folder")
    if report:
        files.check_folder(report)
    return Options(
        settings,
        shown,
        [paths["cases"] / Path(folder).expanduser() for folder in given["cases"]],
        threshold(config),
        baseline_file.read(baseline) if baseline and (baseline != written or baseline.exists()) else Baseline(),
        written,
        report,
        redact,
        flag("target") if target_option.is_taken(config) else SHORT_TARGET,
    )


def given_as(config: pytest.Config, name: str) -> Any:
    """An option's value: from the command line, or else from the ini file."""
    typed = config.getoption(key(name))
    return config.getini(key(name)) if typed is None else typed


def threshold(config: pytest.Config) -> Threshold:
    return Threshold.parse(given_as(config, "fail-on"), flag("fail-on"))


def redact_http_logs(config: pytest.Config, redact: Redactor) -> None:
    """These log URLs and headers, and pytest shows or saves them if the project sets a log level."""

    def hide(record: logging.LogRecord) -> bool:
        record.msg, record.args = redact.text(record.getMessage()), ()
        return True

    for logger in map(logging.getLogger, ("httpx", "httpcore.http11")):
        logger.addFilter(hide)
        config.add_cleanup(partial(logger.removeFilter, hide))


def settings_from(
    given: dict[str, Any], named: Iterable[tuple[str, str]] = ()
) -> tuple[Settings, dict[str, Any], Redactor]:
    """With the options as they may be shown, and the redactor for all other text."""
    shown, redact = secrets.hide(given, os.environ, named)
    try:
        return _settings(given), shown, redact
    except InputError as error:
        raise InputError(redact.command(str(error))) from None


def _configured(given: dict[str, Any], path: Path) -> tuple[Settings, dict[str, Any], Redactor]:
    """The file's server is read as if it had been typed. What is shown is only its name, and what really was typed."""
    from . import config_file  # its libraries are slow to import

    if (given["role"] or "server").lower() != "server":
        raise InputError("--sampling-config is for a server, but --sampling-role is not")
    server = config_file.read(path, (given["target"] or "").strip(), os.environ)
    from_file = {
        "env": [f"{name}={value}" for name, value in server.env.items()],
        "header": [f"{name}: {value}" for name, value in server.headers.items()],
    }
    typed = {name: values + given[name] for name, values in from_file.items()}
    typed_as = given | typed | {"target": server.url or command_line.join(server.command), "role": "server"}
    # Nothing needs to show a variable of the file, so any value that might be a secret is hidden, whatever its name.
    odd = [("secret", value) for value in server.env.values() if not is_plain(value)]
    settings, shown, redact = settings_from(typed_as, server.filled + odd)
    shown |= {name: shown[name][len(values) :] for name, values in from_file.items()}
    return replace(settings, command=tuple(server.command), cwd=server.cwd), shown | {"target": server.name}, redact


def _settings(given: dict[str, Any]) -> Settings:
    command, url = _target(given["target"].strip(), given["url"])
    role = given["role"] and _choice("role", given["role"], ROLES)
    transports = [_choice("transport", each, TRANSPORTS) for each in given["transport"]]
    for name in ("url", "call", "answer", "allow-tool", "header"):
        if role == "client" and (given[name] or url):
            raise InputError(f"{flag(name) if given[name] else 'a URL'} is for a server, but --sampling-role is client")
    if given["header"] and not url:
        raise InputError("--sampling-header is for an HTTP server: give a URL as --target, or add --sampling-url")
    if given["env"] and not command:
        raise InputError("--sampling-env is for a command that the kit starts, but --target is a URL")
    if url and transports == ["stdio"]:
        raise InputError("--sampling-transport=stdio does not fit a URL; a server's transport follows from --target")
    # A command that is told only one way to connect can take only that transport.
    told = [
        name
        for name, mark in zip(TRANSPORTS, ("{server}", "{url}"), strict=True)
        if any(mark in word for word in command)
    ]
    revisions = [_choice("revision", each, (*REVISIONS, "all")) for each in given["revision"]]
    return Settings(
        command,
        url,
        role=role or None,
        named_revisions=tuple(each for each in REVISIONS if each in revisions),
        all_revisions="all" in revisions,
        transports=tuple(each for each in TRANSPORTS if each in (transports or told or TRANSPORTS)),
        headers=dict(map(_header, given["header"])),
        calls=(calls := _calls(given["call"])),
        answers=dict(_answer(each, calls) for each in given["answer"]),
        allowed_tools=tuple(given["allow-tool"]),
        examples=_number("examples", given["examples"], int, DEFAULT_EXAMPLES, 0),
        seed=_number("seed", given["seed"], int, 0, -math.inf),
        jobs=_number("jobs", given["jobs"], int, 1 if calls or given["allow-tool"] else _default_jobs(), 1),
        narrowed=bool(given["case"]),
        for_report=bool(given["report"]),
        timeout=_number("timeout", given["timeout"], float, 10.0, 0.01),
        own_model=bool(given["own-model"]),
        env=dict(map(_variable, given["env"])),
    )


def _default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _target(target: str, url: str | None) -> tuple[tuple[str, ...], str | None]:
    if re.match(r"https?://", target, re.IGNORECASE):
        if url:
            raise InputError("--sampling-url goes with a command, but --target is a URL already")
        return (), _url(SHORT_TARGET, target, target)
    try:
        command = tuple(command_line.split(target))
    except ValueError as error:
        raise InputError(f"--target: {error}") from None
    if not command:
        raise InputError("--target is empty; give a command or a URL")
    if not url and any("{port}" in word for word in command):
        raise InputError("--target has {port}, so add --sampling-url=http://127.0.0.1:{port}/mcp")
    return command, url and _url(flag("url"), url, url.replace("{port}", "1"))


def _url(option: str, url: str, filled: str) -> str:
    try:
        parts = urlsplit(filled)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and filled.isprintable():
            return url
    except ValueError:
        pass
    raise InputError(f"{option}: not a valid http or https URL")


def _choice(name: str, value: str, choices: tuple[str, ...]) -> Any:
    if value.lower() not in choices:
        raise InputError(f"{flag(name)}: must be {' or '.join(choices)}, not {value!r}")
    return value.lower()


def _number(name: str, text: str | None, kind: type, default: float, least: float) -> Any:
    try:
        if math.isfinite(number := default if text is None else kind(text)) and number >= least:
            return number
    except (ValueError, OverflowError):
        pass
    wanted = ("a whole number" if kind is int else "a number") + (
        f" of at least {least:g}" if math.isfinite(least) else ""
    )
    raise InputError(f"{flag(name)}: must be {wanted}, not {text!r}")


def _header(text: str) -> tuple[str, str]:
    if not (match := _HEADER.fullmatch(text.strip())):
        raise InputError("--sampling-header: must be 'Name: value', in ASCII and on one line")
    return match[1].lower(), match[2]


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not re.fullmatch(r"[^\s\0]+", name) or "\0" in value:
        raise InputError("--sampling-env: must be NAME or NAME=VALUE")
    if not equals and name not in os.environ:
        raise InputError(f"--sampling-env: {name} is not set; set it, or write NAME=VALUE")
    return name, value if equals else os.environ[name]


def _calls(texts: list[str]) -> dict[str, Obj]:
    calls: dict[str, Obj] = {}
    for text in texts:
        name, _, arguments = (part.strip() for part in text.partition("="))
        if name.startswith(RESOURCE) and not arguments.startswith("{"):  # a URI may have a query
            name, arguments = text.strip(), ""
        if name in ("", PROMPT, RESOURCE) or "{" in name:
            raise InputError(_CALL_FORM)
        try:
            parsed = json.loads(arguments or "{}")
        except (ValueError, RecursionError) as error:
            raise InputError(f"--sampling-call: the arguments of {name} are not JSON: {error}") from None
        if not isinstance(parsed, dict):
            raise InputError(_CALL_FORM)
        if name.startswith(PROMPT) and not all(isinstance(value, str) for value in parsed.values()):
            raise InputError(f"--sampling-call: the arguments of {name} must be strings, as a prompt's always are")
        if name in calls:
            raise InputError(f"--sampling-call: {name} is named twice; a run takes one set of arguments for each tool")
        calls[name] = parsed
    return calls


def _answer(text: str, calls: Iterable[str]) -> tuple[str, str]:
    """The longest name that fits is meant, since a resource's URI may have `=` in it."""
    if not (names := [name for name in (*calls, *FIXTURES) if text.startswith(f"{name}=")]):
        raise InputError("--sampling-answer: must be 'TOOL=TEXT', for a tool that --sampling-call names")
    name = max(names, key=len)
    return name, text.removeprefix(f"{name}=")
