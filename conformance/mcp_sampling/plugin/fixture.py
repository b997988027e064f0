"""What the `sampling_server` fixture gives a test: a function that makes servers, which end with the test."""

import os
from collections.abc import Generator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from ..cases.yamlfile import InputError
from ..protocol.messages import CAPABILITY_SETS
from ..protocol.revisions import REVISIONS
from . import options
from .flags import blank_options
from .live_server import SamplingServer

__tracebackhide__ = True  # its arguments may be secrets
# Hypothesis has no public way to amend a test's settings. Its own pytest plugin uses this attribute.
_SETTINGS = "_hypothesis_internal_use_settings"


class SamplingServers:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._servers: dict[str, SamplingServer] = {}

    def __call__(
        self,
        target: str,
        *,
        revision: str | None = None,
        capabilities: str | Mapping[str, Any] | None = None,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        url: str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> SamplingServer:
        """`target` is a command or a URL. The same arguments give the same server, so examples share a launch."""
        if revision is not None and revision not in REVISIONS:
            raise ValueError(f"revision must be one of {', '.join(REVISIONS)}, not {revision!r}")
        if isinstance(capabilities, str) and capabilities not in CAPABILITY_SETS:
            raise ValueError(f"capabilities must be a mapping or one of {', '.join(CAPABILITY_SETS)}")
        if cwd is not None and not Path(cwd).is_dir():
            raise ValueError(f"cwd: {cwd} is not a folder")
        declared = CAPABILITY_SETS[capabilities] if isinstance(capabilities, str) else capabilities
        given = blank_options() | {
            "target": target,
            "url": url,
            "env": [f"{name}={value}" for name, value in (env or {}).items()],
            "header": [f"{name}: {value}" for name, value in (headers or {}).items()],
            "timeout": options.given_as(self._config, "timeout") if timeout is None else str(timeout),
        }
        if (key := repr((given, revision, declared, cwd))) not in self._servers:
            try:
                settings, _, redact = options.settings_from(given)
            except InputError as error:
                raise ValueError(_in_own_words(str(error))) from None
            options.redact_http_logs(self._config, redact)
            self._servers[key] = SamplingServer(
                replace(settings, cwd=None if cwd is None else os.fspath(cwd)),
                REVISIONS.get(revision or ""),
                None if declared is None else dict(declared),
                redact,
                options.threshold(self._config),
            )
        return self._servers[key]

    def close(self) -> None:
        for server in self._servers.values():
            server.close()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        """The example that launches a server would overrun Hypothesis's deadline. The kit bounds each wait itself."""
        test = getattr(item, "function", None)
        if "sampling_server" in getattr(item, "fixturenames", ()) and hasattr(test, _SETTINGS):
            import hypothesis  # it is slow to import, and such a test has done that already

            setattr(test, _SETTINGS, hypothesis.settings(getattr(test, _SETTINGS), deadline=None))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self) -> Generator[None, None, None]:
        try:
            yield
        finally:
            self.close()


def _in_own_words(problem: str) -> str:
    return problem.replace("--sampling-header", "headers").replace("--sampling-", "").replace("--target", "target")
