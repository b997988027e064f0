"""The rules of round trips: a server's interim result, and the client's retry."""

from dataclasses import dataclass

from ...protocol import rounds, schemas
from ...protocol.codec import Repeating
from ...protocol.content import Fault, text_of
from ...protocol.messages import SAMPLE, Obj, id_key
from ...protocol.revisions import Revision
from ...protocol.values import as_object, dig, show
from ...transcript.transcript import Mark
from .. import sampling
from ..outcomes import Checker, Outcomes
from .exchange_log import ExchangeLog
from .records import Call, Exchange
from .task_extension import TaskExtension

_OPEN_ROUNDS = 1000


@dataclass(slots=True)
class _Round:
    """An interim result that awaits its retry."""

    call: Call
    result: Obj
    index: int  # of its event
    exchanges: dict[str, Exchange]


class RoundRules:
    def __init__(self, exchanges: ExchangeLog, *, live: bool) -> None:
        self._exchanges = exchanges
        self._live = live  # one call at a time, recorded from its start
        self._open: list[_Round] = []
        self._seen_any = False
        self._task_extension = TaskExtension(exchanges)

    def check_result(self, checker: Checker, call: Call, revision: Revision, asks: dict[str, int]) -> Outcomes:
        """Any result of the server."""
        result, index = as_object(call.result), checker.got.event
        if self._task_extension.takes_result(call, index, revision):
            return
        answer, mistyped = checker.provoked_by(call.index), _mistyped(result)
        yield answer.require(not mistyped, "mrtr.result-type", mistyped, path=("result", "resultType"))
        if not rounds.is_interim(result):
            return
        if call.method is not None:
            problem = f"input_required in answer to {show(call.method)}"
            yield answer.require(call.method in rounds.METHODS, "mrtr.methods", problem)
        yield from _check_interim(Checker("server", Mark(index, ("result",))), result, revision)
        exchanges = {}
        for key, params in rounds.samples_in(result).items():
            at = Mark(index, ("result", "inputRequests", key, "params"))
            exchanges[key] = self._exchanges.ask(params, at, revision, call.capabilities, asks.get(key))
            yield from self._exchanges.check_loop(exchanges[key])
        self._open.append(_Round(call, result, index, exchanges))
        del self._open[:-_OPEN_ROUNDS]
        self._seen_any = True

    def check_request(self, checker: Checker, call: Call, revision: Revision) -> Outcomes:
        """Any request of the client."""
        if self._task_extension.takes_request(call):
            return
        has_retry_members = rounds.is_retry(call.params)
        if call.method not in rounds.METHODS:
            yield from self._check_isolated(checker, leaks=has_retry_members)
        elif not has_retry_members or self._is_fresh(call):
            yield from self._check_isolated(checker, leaks=has_retry_members)
            while self._live and self._open:
                for exchange in self._open.pop().exchanges.values():
                    exchange.declined, exchange.answered = True, checker.got
        elif round_ := self._round_of(call):
            yield from self._check_retry(checker.provoked_by(round_.index), call, round_)
        elif self._live:
            yield from self._check_isolated(checker, leaks=True)
        else:  # its round may have come before the log began
            for key, result in as_object(dig(call.params, "inputResponses")).items():
                if isinstance(result, dict) and not result.keys() & {"action", "roots"}:
                    yield from sampling.check_lone_result(
                        result, checker.got.inside(("params", "inputResponses", key)), revision
                    )

    def _is_fresh(self, call: Call) -> bool:
        """A call with other arguments and no responses is a new one, whatever state it carries."""
        arguments = dig(call.params, "arguments")
        repeats = any(dig(each.call.params, "arguments") == arguments for each in self._open)
        return self._live and not repeats and dig(call.params, "inputResponses") is None

    def _check_isolated(self, checker: Checker, *, leaks: bool) -> Outcomes:
        if leaks or self._seen_any:
            problem = "a request that is no retry has inputResponses or requestState"
            yield checker.require(not leaks, "mrtr.isolation", problem, path=("params",))

    def _round_of(self, call: Call) -> _Round | None:
        """The open round that a retry is most like. Nothing else links them."""

        def target(of: Call) -> list[object]:
            return [dig(of.params, "name"), dig(of.params, "uri")]

        def likeness(index: int) -> tuple[bool, ...]:
            round_ = self._open[index]
            return (
                round_.result.get("requestState") == dig(call.params, "requestState"),
                dig(round_.call.params, "arguments") == dig(call.params, "arguments"),
                as_object(round_.result.get("inputRequests")).keys()
                == as_object(dig(call.params, "inputResponses")).keys(),
            )

        best = None
        for index in reversed(range(len(self._open))):
            if target(self._open[index].call) == target(call) and (best is None or likeness(index) > likeness(best)):
                best = index
                if all(likeness(best)):
                    break
        return None if best is None else self._open.pop(best)

    def _check_retry(self, checker: Checker, call: Call, round_: _Round) -> Outcomes:
        new_id = id_key(call.message["id"]) != id_key(round_.call.message.get("id"))
        yield checker.require(new_id, "mrtr.new-id", "the retry has the id of the first request", path=("id",))
        echoed = round_.result.get("requestState", ...) == call.params.get("requestState", ...)
        problem = f"requestState: was {_state(round_.result)}, but is {_state(call.params)} in the retry"
        yield checker.require(echoed, "mrtr.echo-state", problem, path=("params", "requestState"))
        responses = as_object(call.params.get("inputResponses"))
        for key in as_object(round_.result.get("inputRequests")):
            path = ("params", "inputResponses", key)
            yield checker.require(key in responses, "mrtr.fulfil", "required", path=path, member=path[1:])
            if exchange := round_.exchanges.get(key):
                exchange.answered = checker.got.inside(path)
                if key in responses:
                    self._exchanges.answer(exchange, {"result": responses[key]}, exchange.answered)


def _state(holder: Obj) -> str:
    return show(holder["requestState"]) if "requestState" in holder else "absent"


def _check_interim(checker: Checker, result: Obj, revision: Revision) -> Outcomes:
    has_something = result.keys() & {"inputRequests", "requestState"}
    yield checker.require(has_something, "mrtr.not-empty", "neither inputRequests nor requestState")
    if isinstance(result.get("inputRequests"), Repeating):
        yield checker.broken("mrtr.entries", "inputRequests: a key appears twice", path=("inputRequests",))
    found = schemas.violations(result, revision, "rounds.InputRequiredResult")
    yield from checker.report_faults(
        ("mrtr.entries",), (Fault("mrtr.entries", each.path, each.problem) for each in found)
    )


def _mistyped(result: Obj) -> str:
    """What is wrong with a result's type, if anything."""
    kind = result.get("resultType")
    if kind is None:
        return "resultType: required"
    if kind not in ("complete", "input_required"):
        return f"resultType: {show(kind)} is not a type that the client knows"
    if kind == "complete" and result.get("inputRequests"):
        return 'resultType: "complete", but the result has inputRequests'
    text = text_of(result)[:10_000]
    if kind == "complete" and not result.get("isError") and "input_required" in text and SAMPLE in text:
        return "an interim result was turned into the text of a complete one"
    return ""
