"""The names of the options, and their help."""

from typing import Any

SHORT_TARGET = "--target"
TARGET_OPTIONS = ("target", "config")  # either gives a run its target

# name: (metavar, help). A metavar of None makes a flag, and one that ends in "..." a repeatable option.
OPTIONS: dict[str, tuple[str | None, str]] = {
    "target": (
        "CMD|URL",
        "or --target: the MCP client or server to test, as a command or a running server's URL",
    ),
    "config": ("FILE", "an mcp.json of VS Code, Cursor or Claude; --target then names one of its servers"),
    "role": ("client|server", "what the target is (default: found out)"),
    "revision": (
        "REV...",
        "2024-11-05 to 2026-07-28, or all (default: the current ones, or what the target offers)",
    ),
    "transport": ("stdio|http...", "for a client (default: both)"),
    "url": ("URL", "start the command as an HTTP server, and test it at URL; {port} in both becomes a free port"),
    "header": ("'Name: value'...", "an HTTP header to send to a server; its value is never shown"),
    "call": (
        "'TOOL={json}'...",
        "a server's own tool that samples, or prompt:NAME={json} or resource:URI; it is called many times",
    ),
    "answer": ("'TOOL=TEXT'...", "the model's plain answer to a tool that parses it"),
    "allow-tool": ("GLOB...", "a tool that the server offers the model and that the model may call"),
    "cases": ("DIR...", "a folder of your own cases"),
    "case": ("GLOB...", "run only the cases with such an id"),
    "examples": ("N", "examples for each generated property; 0 for none (default: 50)"),
    "seed": ("S", "the seed of generated examples (default: 0)"),
    "jobs": ("N", "how many launches play at once (default: the cores available; 1 for your own tools, and with -n)"),
    "timeout": ("SECONDS", "how long to wait for one answer (default: 10)"),
    "fail-on": (
        "LEVEL|ID...",
        "should (defects and guards; the default), must or hardening; or a requirement whose advice fails",
    ),
    "baseline": ("FILE", "known findings, which do not fail the run, and features, which must not be lost"),
    "write-baseline": ("FILE", "write or update a baseline"),
    "report": ("DIR", "write DIR/report.json and DIR/report.html"),
    "env": ("NAME[=VALUE]...", "pass a variable to the command, even one that looks like a credential"),
    "own-model": (None, "leave the target's provider settings and keys alone"),
}


def key(name: str) -> str:
    """An option's name in an ini file, and in pytest's namespace."""
    return f"sampling_{name.replace('-', '_')}"


def flag(name: str) -> str:
    return f"--sampling-{name}"


def blank_options() -> dict[str, Any]:
    """The value of each option when it is not given."""
    return {name: [] if (metavar or "").endswith("...") else None for name, (metavar, _) in OPTIONS.items()}
