"""A case, ready to be played and judged. docs/cases.md describes its YAML form."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..protocol.messages import ROLES, TRANSPORTS, Obj, Role
from ..protocol.revisions import REVISIONS

SAMPLE_TOOL = "conformance_sample"
_PROMPT = {"prompt": "Say something."}
# The tools that the kit may call without being told to, with their arguments.
FIXTURES: dict[str, Obj] = {
    SAMPLE_TOOL: {},
    "test_sampling": _PROMPT,
    "test_input_required_result_sampling": {},
    "trigger-sampling-request": _PROMPT,
    "trigger-sampling-request-async": _PROMPT,
}


@dataclass(frozen=True, slots=True)
class Ask:
    """One sampling request, and what the model does with it."""

    params: Any  # None: the request has no params
    answer: Obj  # {"result": ...} or {"error": ...}
    scripted: bool = False  # the case chose the answer
    id: Any = None
    hold: bool = False
    cancel: str | None = None
    ramble: bool = False  # the model says as many words as its limit allows
    quirk: str | None = None  # something odd that a provider does with its reply

    @property
    def held(self) -> bool:
        return self.hold or self.cancel == "early"


@dataclass(frozen=True, slots=True)
class Round:
    """Sampling requests that are sent together."""

    asks: tuple[Ask, ...]
    state: str | None = None
    interim: Obj = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    rounds: tuple[Round, ...]
    capabilities: str
    about: str = ""
    roles: tuple[Role, ...] = ROLES
    revisions: tuple[str, ...] = tuple(REVISIONS)
    transports: tuple[str, ...] = TRANSPORTS
    breaks: tuple[str, ...] = ()  # the requirements that it breaks on purpose
    tests: str | None = None  # the requirement that it is aimed at
    strict: bool = False  # any finding in it fails the run, advice too
    either: bool = False  # no rule says whether to accept it
    play: str | None = None  # the name of a scenario
    framing: str = "plain"
    needs_provider: bool = False
    supplies_request: bool = False  # the case chose the request, so a server needs conformance_sample to play it
    neighbour: "Case | None" = None  # the legal case that is most like it
    tool: str | None = None  # the server's tool that it is played through

    @property
    def asks(self) -> Iterator[Ask]:
        return (ask for round_ in self.rounds for ask in round_.asks)

    @property
    def is_control(self) -> bool:
        return self.id.startswith("control/")
