"""Playing the groups of a run: each series in its turn, and once more alone if company may have made it fail."""

import contextlib
import traceback
from collections.abc import Callable

from ..judge.features import DECLARABLE_FEATURES
from ..peers.errors import OwnModelError, UnreachableError, UnsupportedError
from ..protocol.messages import Lane
from .context import RunContext
from .group_runner import LIMITS_HINT, GroupRunner
from .outcome import GroupOutcome
from .plan import GENERATED, Group, Series
from .result import CaseResult
from .spare_launches import Purpose
from .turns import PlayAloneError, Turn


class Scheduler:
    def __init__(self, context: RunContext, all_groups: list[Group], on_progress: Callable[[str], None]) -> None:
        """`all_groups` have the cases that were selected, which may be none."""
        self._context, self._all_groups, self._on_progress = context, all_groups, on_progress
        self._waiting: list[Group] = []  # the first of each series that is yet to get its turn
        self._unreachable: dict[Lane | None, UnreachableError] = {}  # under None, for the whole run
        self._unsupported: dict[Lane, dict[str, str]] = {}  # the proof, by the name of the group

    async def play(self, series: Series) -> dict[str, GroupOutcome]:
        """The outcome of each group, by its id."""
        turn, outcomes = Turn(self._context.turns), {}
        self._waiting.append(series[0])
        await turn.take()
        self._waiting.remove(series[0])
        try:
            runner = self._runner_for(series[0], turn)
            await self._launch_next_early()
            for group in series:
                if group is not series[0]:
                    runner = await self._runner_after(runner, group)
                outcomes[group.id] = (await self._outcome(runner, group)).completed(group)
            await runner.disconnect()
        except PlayAloneError:
            self._context.turns.narrow()
            self._context.turns.may_overlap = False
            await self._context.spare_launches.discard()  # they started in company
            await runner.abandon()
            return await self.play(series)
        finally:
            turn.give_up()
        return outcomes

    async def _launch_next_early(self) -> None:
        """So that no core is idle while a client imports, or while the kit and a client wait for each other."""
        if self._waiting and self._context.turns.are_shared and (group := self._waiting[0]).role == "client":
            with contextlib.suppress(UnreachableError, UnsupportedError):  # that group will report it
                self._raise_known_failure(group.lane)
                purpose = Purpose(group.revision, group.transport, group.controls[0].capabilities)
                await self._context.spare_launches.start(purpose)

    def _runner_for(self, group: Group, turn: Turn) -> GroupRunner:
        """Each role's modules are slow to import, and a run needs only one."""
        if group.role == "server":
            from .server_group import ServerGroupRunner

            return ServerGroupRunner(self._context, turn, group.revision, group.controls)
        from .client_group import ClientGroupRunner

        refused = self._unsupported.get(group.lane, {})
        controls = [each for each in group.controls if each.capabilities not in refused] or group.controls
        return ClientGroupRunner(self._context, turn, group.revision, group.transport, controls)

    async def _runner_after(self, runner: GroupRunner, group: Group) -> GroupRunner:
        if group.name == GENERATED and "tools" not in self._unsupported.get(group.lane, {}):
            return runner
        await runner.hand_over(group.controls[0].capabilities)
        return self._runner_for(group, runner.turn)

    async def _outcome(self, runner: GroupRunner, group: Group) -> GroupOutcome:
        outcome = GroupOutcome()
        try:
            self._raise_known_failure(group.lane)
            outcome.results = {result.case.id: result for result in await self._results(runner, group)}
            if runner.unreachable:
                raise runner.unreachable
            if runner.limit:  # a case that could not be judged must not leave the run green
                outcome.unreachable = str(UnreachableError(f"The kit could not go on {runner.limit}.", LIMITS_HINT))
            outcome.note_controls(group, await self._control_results(runner, group))
            outcome.features = dict(runner.probing.features)
        except PlayAloneError:
            raise
        except UnsupportedError as error:
            outcome.unsupported = self._unsupported.setdefault(group.lane, {})[group.name] = str(error)
            outcome.stderr = error.stderr
            outcome.features = {group.name: False} if group.name in DECLARABLE_FEATURES else {}
        except UnreachableError as error:
            whole_run = isinstance(error, OwnModelError) or not self._context.launcher.ever_connected
            self._unreachable[None if whole_run else group.lane] = error
            outcome.unreachable = str(error)
        except Exception:
            outcome.kit_fault = traceback.format_exc()
        return outcome

    def _raise_known_failure(self, lane: Lane) -> None:
        """A launch that failed is not tried again for each group."""
        if error := self._unreachable.get(None) or self._unreachable.get(lane):
            raise error
        if (proofs := self._unsupported.get(lane, {})).keys() >= {"sampling", "tools"}:
            raise UnsupportedError(proofs["sampling"])

    async def _results(self, runner: GroupRunner, group: Group) -> list[CaseResult]:
        if group.name != GENERATED:
            results = await runner.run(group.cases, linger=self._context.settings.narrowed)
            self._context.written_causes.update(each.cause for result in results for each in result.verdict.findings)
            return results
        from .generated import run_generated

        return await run_generated(runner, group, self._on_progress)

    async def _control_results(self, runner: GroupRunner, group: Group) -> list[CaseResult]:
        """A client that declares nothing cannot show that it samples, so if no other group will, a plain case does."""
        lane = [each for each in self._all_groups if each.lane == group.lane]
        if group.name != "none" or any(each.cases and each is not group for each in lane):
            return runner.control_results
        await runner.disconnect()
        plain = self._runner_for(lane[0], runner.turn)
        try:
            return await plain.run(lane[0].controls)
        finally:
            await plain.disconnect()
