"""Playing many cases against a server: one connection for each set of capabilities, renewed after a failure."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..judge.server import ServerHearing
from ..judge.verdict import Known, Verdict
from ..model import script
from ..spec import rounds
from ..spec.case import SAMPLE_TOOL, Case
from ..spec.protocol import SAMPLE
from ..spec.transcript import Transcript
from ..spec.values import as_list, as_object, dig, show
from .bench import Bench
from .played import Played
from .server_play import LOOPS, ServerPlay, allowed_tools
from .session import Session
from .settings import UndrivenError, UnspokenError
from .table import Table, with_neighbours


class ServerTable(Table):
    """The cases of one revision. `controls` has one for each capability set and tool, in playing order."""

    def __init__(self, bench: Bench, revision: str, controls: Sequence[Case]) -> None:
        super().__init__(bench, revision)
        self._controls = {(str(case.tool), case.capabilities): case for case in controls}
        self._openings: dict[tuple[str, str], Played] = {}
        self._session: Session | None = None

    async def play_all(self, cases: Sequence[Case]) -> list[Played]:
        await self.take_turn()
        wanted = with_neighbours(cases)
        played: dict[str, Played] = {}
        # A case that does not choose the request is played once for each kind of request that the tool makes.
        kinds: set[tuple[str, frozenset[str]]] = set()
        for tool, name in self._controls:
            batch = [case for case in wanted if case.tool == tool and case.own_request and case.capabilities == name]
            adaptive = [case for case in wanted if case.tool == tool and not case.own_request]
            if not batch and not adaptive:
                continue
            request = _first_request(await self._opening(tool, name))
            if request is not None and name != "none" and (kind := (tool, frozenset(as_object(request)))) not in kinds:
                kinds.add(kind)
                batch += (case for case in adaptive if not case.is_control)
            for case in batch:
                now = await self._play(replace(case, capabilities=name), request)
                played[case.id] = played[case.id].joined(now) if case.id in played else now
        return [
            self._control_result(case) if case.is_control else played.get(case.id) or self._never_sampled(case)
            for case in cases
        ]

    @property
    def openings(self) -> list[Played]:
        return list(self._openings.values())

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def _connect(self, name: str) -> Session:
        if self._session and self._session.set_name == name and not self._session.watch.over:
            return self._session
        await self.close()
        session = self._session = Session(self.bench, self.revision, name)
        try:
            await session.open()
        except UnspokenError as error:
            problem = f"The server refused a client that declared {show(session.declared, 200)}: {error}."
            raise UndrivenError(
                problem, "A server ignores capabilities that it does not know.", session.stderr
            ) from None
        return session

    async def _record(self, case: Case, *, with_handshake: bool = False) -> Transcript:
        async def reconnect() -> Session:
            await self.close()
            return await self._connect(case.capabilities)

        session = await self._connect(case.capabilities)
        fresh = with_handshake and session.transcript.capabilities is None
        transcript = session.transcript if fresh else session.new_transcript()
        await ServerPlay(session, await self.bench.armed(case, transcript), transcript, reconnect).run()
        if transcript.first("silence", "exit", "stop"):
            await self.close()
            if not transcript.first("silence"):
                await self.bench.stop_server()
        return transcript

    async def _opening(self, tool: str, name: str) -> Played:
        if (tool, name) not in self._openings:
            case = self._controls[tool, name]
            if tool in (await self._connect(name)).tools:
                transcript = await self._record(case, with_handshake=True)
                opening = Played(case, ServerHearing(case, transcript, Known()).conclude(), transcript)
            else:
                opening = Played.skipped(
                    case, not_applicable="the server does not list the tool for these capabilities"
                )
            self._openings[tool, name] = opening
        return self._openings[tool, name]

    def _control_result(self, case: Case) -> Played:
        """Whether not sampling was a refusal shows only once the tool has been called under every set."""
        opening = self._openings[str(case.tool), case.capabilities]
        samples = any(each.verdict.accepted for (tool, _), each in self._openings.items() if tool == case.tool)
        if not samples or opening.verdict.accepted:
            return opening
        if opening.transcript is None:  # hiding a tool is a refusal too
            return Played(case, Verdict(exercised={"cap.sampling-gate"})) if case.breaks else opening
        known = Known(neighbour=Verdict(accepted=True))
        return replace(opening, verdict=ServerHearing(case, opening.transcript, known).conclude())

    async def _play(self, case: Case, request: Any) -> Played:
        control = self._openings[str(case.tool), case.capabilities].verdict
        if not control.accepted and case.capabilities != "none":
            return self._never_sampled(case)
        if case.play in LOOPS and (reason := self._no_loop(case, request)):
            return Played.skipped(case, not_applicable=reason)
        transcript = await self._record(case)
        ungated = self._openings.get((str(case.tool), "none"))
        known = Known(
            neighbour=self.verdicts.get(case.neighbour.id, Verdict()) if case.neighbour else control,
            control=control,
            gates=ungated is not None and _first_request(ungated) is None,
        )
        verdict = ServerHearing(case, transcript, known).conclude()
        self.verdicts[case.id] = Verdict(accepted=verdict.accepted and verdict.succeeded)
        return Played(case, verdict, transcript)

    def _no_loop(self, case: Case, request: Any) -> str:
        names = [str(dig(tool, "name")) for tool in as_list(dig(request, "tools"))]
        if case.tool == SAMPLE_TOOL or not names:
            return "the tool offers the model no tools"
        allowed = allowed_tools(request, self.bench.settings.allowed_tools)
        if not allowed:
            options = (f"--sampling-allow-tool={shlex.quote(name)}" for name in names[:10])
            return f"to play the tool loop, add {' '.join(options)}"
        return (
            ""
            if any(script.input_for(tool) is not None for tool in allowed)
            else "the kit found no input that fits an allowed tool's schema"
        )

    def _never_sampled(self, case: Case) -> Played:
        openings = [
            each.verdict for (tool, name), each in self._openings.items() if tool == case.tool and name != "none"
        ]
        if any(verdict.findings or verdict.inconclusive for verdict in openings):
            return Played.skipped(
                case, inconclusive="a plain call of the tool did not complete, so nothing else can be judged"
            )
        return Played.skipped(case, not_applicable="the tool does not sample here")


def _first_request(opening: Played) -> Any:
    """The params of the first sampling request of a play, or None."""
    for event in opening.transcript.events if opening.transcript else ():
        if event.source == "server" and event.kind == "message":
            if dig(event.data, "method") == SAMPLE:
                return event.data.get("params") or {}
            for params in rounds.samples_in(dig(event.data, "result")).values():
                return params or {}
    return None
