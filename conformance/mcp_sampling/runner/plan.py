"""Which cases a target gets, and which of them play together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ..cases.needs import content_features
from ..protocol.later_content import REVISION_GATE
from ..protocol.messages import CAPABILITY_SETS, Lane, Role
from ..protocol.requirements import REQUIREMENTS
from ..protocol.revisions import REVISIONS, Revision
from ..scenarios.catalogue import client_scenario, server_scenario
from ..transcript.case import SAMPLE_TOOL, Case
from .discover import Discovery
from .settings import Settings

GENERATED = "generated"
_ABOUT = {
    "legal-requests": "Generated legal requests are accepted, and cross unchanged.",
    "one-fault": "Generated requests with one fault are refused.",
    "legal-results": "Generated legal results cross unchanged.",
    "interleaved": "Generated sequences of requests, cancellations and round trips are kept apart.",
}
PROPERTIES = {name: Case(f"{GENERATED}/{name}", (), "tools", about=about) for name, about in _ABOUT.items()}


@dataclass
class Group:
    """Cases that can share a launch, and so play on one worker."""

    role: Role
    revision: Revision
    transport: str
    name: str  # a client's capabilities, `written` for a server, or `generated`
    controls: list[Case]  # the plain cases that it begins with
    cases: list[Case] = field(default_factory=list)

    @property
    def id(self) -> str:
        return f"{self.role}.{self.revision}.{self.transport}.{self.name}"

    @property
    def lane(self) -> Lane:
        return self.revision.name, self.transport


Series = list[Group]  # groups of one lane that play one after another, since each may go on with the launch before

# A client's groups, each with the name of its series.
_SERIES = {
    "sampling": "sampling",
    "tools": "tools",
    GENERATED: "tools",
    "none": "few",
    "context": "few",
    "tasks": "few",
}


def in_series(groups: Iterable[Group]) -> list[Series]:
    found: dict[tuple[Lane, str], Series] = {}
    for group in groups:
        found.setdefault((group.lane, _SERIES[group.name] if group.role == "client" else group.name), []).append(group)
    return [sorted(each, key=lambda group: group.name != "none") for each in found.values()]


def plan(settings: Settings, discovery: Discovery, cases: Sequence[Case]) -> list[Group]:
    groups = []
    client_revisions = discovery.client_revisions or settings.revisions
    for revision in client_revisions if discovery.role == "client" else discovery.tools:
        for transport in settings.transports if discovery.role == "client" else [settings.server_transport]:
            fitting = [
                _on(revision, case)
                for case in cases
                if transport in case.transports and _plays_on(REVISIONS[revision], case, discovery)
            ]
            if discovery.role == "client":
                groups += _client_groups(REVISIONS[revision], transport, fitting)
            else:
                groups += _server_groups(REVISIONS[revision], transport, fitting, discovery.tools[revision])
    return [group for group in groups if group.cases and (settings.examples or group.name != GENERATED)]


def _plays_on(revision: Revision, case: Case, discovery: Discovery) -> bool:
    # To a target that has never heard of it, later content is only one more illegal value, and no test of the gate.
    newest = REVISIONS.get(discovery.newest or "")
    if newest and REVISION_GATE in case.breaks and not newest.has(*content_features(case.asks)):
        return False
    scenario_of = client_scenario if discovery.role == "client" else server_scenario
    return revision.name in case.revisions and (not case.play or revision.has(scenario_of(case).needs))


def _on(revision: str, case: Case) -> Case:
    """The case, without a neighbour that uses what the revision lacks."""
    return replace(case, neighbour=None) if case.neighbour and revision not in case.neighbour.revisions else case


def _client_groups(revision: Revision, transport: str, cases: list[Case]) -> list[Group]:
    controls = [case for case in cases if case.is_control]
    groups = {
        control.capabilities: Group("client", revision, transport, control.capabilities, [control])
        for control in controls
    }
    for case in sorted(cases, key=lambda case: not case.is_control):
        groups[case.capabilities].cases.append(case)
    return [
        *groups.values(),
        Group(
            "client",
            revision,
            transport,
            GENERATED,
            [control for name in ("tools", "sampling") if name in groups for control in groups[name].controls],
            list(PROPERTIES.values()),
        ),
    ]


def _server_groups(revision: Revision, transport: str, cases: list[Case], tools: list[str]) -> list[Group]:
    # Whether a server has tools is learnt first, since other cases depend on it.
    order = sorted(CAPABILITY_SETS, key=lambda name: name not in ("none", "tools"))
    cases = sorted(cases, key=lambda case: order.index(case.capabilities) if case.is_control else len(order))
    bound = [_through(case, tool) for case in cases for tool in tools if _suits(case, tool)]
    controls = [case for case in bound if case.is_control]
    groups = [Group("server", revision, transport, "written", controls, bound)]
    if SAMPLE_TOOL in tools:
        own = [case for case in controls if case.tool == SAMPLE_TOOL and case.capabilities in ("tools", "sampling")]
        groups.append(Group("server", revision, transport, GENERATED, own, list(PROPERTIES.values())))
    return groups


def _suits(case: Case, tool: str) -> bool:
    """Whether the case can be played through the tool."""
    if not case.supplies_request:
        return tool != SAMPLE_TOOL or not server_scenario(case).needs_own_tool
    # An SDK need not stop its application from breaking a mere SHOULD, unless it knows that the client cannot take it.
    mere_shoulds = [name for name in case.breaks if REQUIREMENTS[name].level == "should" and name != "cap.context-gate"]
    return tool == SAMPLE_TOOL and not mere_shoulds and len(list(case.asks)) == 1


def _through(case: Case, tool: str) -> Case:
    """The case, bound to the tool that plays it."""
    neighbour = case.neighbour if case.neighbour and _suits(case.neighbour, tool) else None
    case_id = case.id if tool == SAMPLE_TOOL else f"{case.id}:{tool}"
    return replace(case, id=case_id, tool=tool, neighbour=neighbour and _through(neighbour, tool))
