"""The pytest entry point. Without a target it only declares options, so it imports nothing else."""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

import pytest

# name: (metavar, help). A metavar of None makes a flag, and one that ends in "..." a repeatable option.
OPTIONS: dict[str, tuple[str | None, str]] = {
    "target": ("CMD|URL", "the MCP client or server to test: a command, or the URL of a running server"),
    "role": ("client|server", "what the target is (default: found out)"),
    "revision": ("REV...", "2025-11-25 or 2026-07-28 (default: each that the target speaks)"),
    "transport": ("stdio|http...", "for a client (default: both)"),
    "url": ("URL", "start the command as an HTTP server, and test it at URL; {port} in both becomes a free port"),
    "header": ("'Name: value'...", "an HTTP header to send to a server; its value is never shown"),
    "call": ("'TOOL={json}'...", "a server's own tool that samples, with its arguments; it is called many times"),
    "allow-tool": ("GLOB...", "a tool that the server offers the model and that the model may call"),
    "cases": ("DIR...", "a folder of your own cases"),
    "case": ("GLOB...", "run only the cases with such an id"),
    "examples": ("N", "examples for each generated property; 0 for none (default: 50)"),
    "seed": ("S", "the seed of generated examples (default: 0)"),
    "timeout": ("SECONDS", "how long to wait for one answer (default: 10)"),
    "fail-on": ("must|should|hardening", "the lowest level that fails the run (default: should)"),
    "baseline": ("FILE", "known findings, which do not fail the run"),
    "write-baseline": ("FILE", "write or update a file of known findings"),
    "report": ("DIR", "write DIR/report.json and DIR/report.html"),
    "own-model": (None, "leave the target's provider settings and keys alone"),
}


def key(name: str) -> str:
    """An option's name in an ini file, and in pytest's namespace."""
    return f"sampling_{name.replace('-', '_')}"


def flag(name: str) -> str:
    return "--target" if name == "target" else f"--sampling-{name}"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("mcp_sampling", "MCP sampling conformance")
    for name, (metavar, text) in OPTIONS.items():
        if metavar is None:
            group.addoption(flag(name), dest=key(name), action="store_true", default=None, help=text)
            parser.addini(key(name), text, type="bool", default=False)
        elif metavar.endswith("..."):
            group.addoption(
                flag(name), dest=key(name), action="append", metavar=metavar[:-3], help=f"{text}; repeatable"
            )
            parser.addini(key(name), text, type="linelist")
        else:
            group.addoption(flag(name), dest=key(name), metavar=metavar, help=text)
            parser.addini(key(name), text, default=None)


def _has_target(config: pytest.Config) -> bool:
    return getattr(config.known_args_namespace, key("target"), None) is not None or bool(config.getini(key("target")))


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if _has_target(early_config) and not early_config.known_args_namespace.file_or_dir:
        early_config.known_args_namespace.noconftest = True


class _Unrewritten:
    """Imports the kit from its bytecode. pytest would parse each module of a plugin anew, to rewrite its asserts."""

    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith(("mcp_sampling.", "anyio.")) else None


def pytest_configure(config: pytest.Config) -> None:
    if _has_target(config):
        sys.meta_path.insert(0, _Unrewritten)
        config.add_cleanup(lambda: sys.meta_path.remove(_Unrewritten))
        from .pytest_run.session import register

        register(config)
