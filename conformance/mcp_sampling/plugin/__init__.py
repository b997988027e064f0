"""The pytest entry point. Without a target it only declares options, so it imports little else."""

import contextlib
import gc
import sys
from collections.abc import Generator, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from typing import TYPE_CHECKING, Any

import pytest

from . import target_option
from .flags import OPTIONS, TARGET_OPTIONS, flag, key

if TYPE_CHECKING:
    from .fixture import SamplingServers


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


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, None, None]:
    if not target_option.is_mentioned(early_config, args):
        return (yield)
    target_option.before_conftests(early_config, parser, args)
    yield
    target_option.after_conftests(early_config, parser, args)
    return None


# For the whole session, since Hypothesis objects to a fixture that lasts for one function. Servers end with each test.
@pytest.fixture(scope="session")
def sampling_server(pytestconfig: pytest.Config) -> Iterator["SamplingServers"]:
    """Launches an MCP server, or connects to one, so that a test can call its tools and play the model."""
    with _importing_quickly(pytestconfig):
        from .fixture import SamplingServers

    pytestconfig.pluginmanager.register(servers := SamplingServers(pytestconfig))
    yield servers
    servers.close()


def _has_target(config: pytest.Config) -> bool:
    return any(config.getoption(key(name)) is not None or config.getini(key(name)) for name in TARGET_OPTIONS)


def pytest_report_header(config: pytest.Config) -> list[str]:
    may_be_meant = target_option.is_short_in(config.invocation_params.args) and target_option.is_taken(config)
    return [f"mcp-sampling: {target_option.HINT}"] if may_be_meant and not _has_target(config) else []


class _Unrewritten:
    """Imports the kit from its bytecode. pytest would parse each module of a plugin anew, to rewrite its asserts."""

    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith(("mcp_sampling.", "anyio.")) else None


@contextlib.contextmanager
def _importing_quickly(config: pytest.Config) -> Iterator[None]:
    """Importing makes many objects and no garbage, so the collector would only cost time."""
    sys.meta_path.insert(0, _Unrewritten)  # it stays, since some modules are imported only when they are needed
    config.add_cleanup(lambda: sys.meta_path.remove(_Unrewritten))
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def pytest_configure(config: pytest.Config) -> None:
    if _has_target(config):
        with _importing_quickly(config):
            from .finish import register

            register(config)
            gc.freeze()  # all this lives to the end, so the collector need not walk it again and again
    elif target_option.is_taken(config) and any(config.getoption(key(name)) for name in OPTIONS):
        raise pytest.UsageError(f"{target_option.HINT}, or use `mcp-sampling run`")
