"""The rules of cancellation and progress."""

from ...protocol.messages import TASK_SAMPLING, Obj, Role, id_key, other
from ...protocol.values import dig, show
from ..outcomes import Checker, Outcomes
from .records import Call

_KNOWN_TOKENS = 10_000


def check_cancellation(checker: Checker, params: Obj, call: Call | None, *, never_made: bool) -> Outcomes:
    """`call` is the request that the cancellation names. One that was answered may have crossed its response."""
    problem = f"requestId: {show(params.get('requestId'))} names no request of the {checker.side}"
    yield checker.require(call or not never_made, "cancel.valid", problem)
    if call and call.exchange:
        call.exchange.cancelled = call.exchange.answer is None
        if dig(call.params, "task") is not None and dig(call.capabilities, *TASK_SAMPLING) is not None:
            yield checker.provoked_by(call.index).broken(
                "task.cancel", "cancelled a task-augmented request by notification"
            )


class ProgressRules:
    def __init__(self) -> None:
        self._calls: dict[tuple[Role, str], Call] = {}  # by sender and token

    def remember(self, call: Call) -> None:
        if dig(call.params, "_meta", "progressToken") is not None:
            self._calls[_key(call)] = call
            if len(self._calls) > _KNOWN_TOKENS:
                del self._calls[next(iter(self._calls))]

    def forget(self, call: Call) -> None:
        if self._calls and self._calls.get(_key(call)) is call:
            del self._calls[_key(call)]

    def check(self, checker: Checker, params: Obj, *, may_be_late: bool, may_be_unknown: bool) -> Outcomes:
        token, value = id_key(params.get("progressToken")), params.get("progress")
        call = self._calls.get((other(checker.side), token))
        if call is None or (call.response and not may_be_late):
            if not may_be_unknown:
                problem = f"progressToken: {token} belongs to no pending request"
                yield checker.broken("progress.valid", problem, path=("params", "progressToken"))
        elif isinstance(value, int | float):
            rose = call.progress is None or value > call.progress
            yield checker.require(
                rose, "progress.valid", f"progress: {value} after {call.progress}", path=("params", "progress")
            )
            call.progress = value


def _key(call: Call) -> tuple[Role, str]:
    return call.sender, id_key(dig(call.params, "_meta", "progressToken"))
