"""Judging a client by what the case knows: which requests were legal, and what the model said."""

from typing import Any

from ..spec import protocol
from ..spec.case import Ask
from ..spec.content import Fault, blocks, media_in, request_blocks, text_of
from ..spec.duties import Refusal
from ..spec.protocol import DENIED, V25, Obj
from ..spec.rules import is_unsettled, result_faults
from ..spec.values import dig, show, show_error
from . import crossing, provider
from .sampling import Exchange
from .scenarios import weigh_client_scenario
from .verdict import Hearing

# Passing these on breaks one rule and refusing them another, so a client may do either with the model's words.
_EITHER_WAY = ("result.single-block", "result.stop-spelling", "result.tool-known", "result.tool-use-blocks")
# A client that fails a legal request in a case about one of these breaks it.
_BLAMED = ("schema.dialect", "stdio.framing", "http.post", "cancel.race", "task.ignore")


class ClientHearing(Hearing):
    def weigh(self) -> None:
        failed = any("error" in self.event(index).data for index in self.indices("reply"))
        if self.known.model == "provider" and failed and self.indices("silence"):
            self.doubt("no answer came after the provider failed; the host may be waiting to try again")
            return
        asks = list(self.case.asks)
        self.verdict.accepted = len(self.exchanges) == len(asks) and all(each.completed for each in self.exchanges)
        for exchange in self.exchanges:
            assert exchange.ask is not None
            self._weigh_exchange(exchange, asks[exchange.ask])
        self._weigh_survival()
        weigh_client_scenario(self)

    def model_events(self, exchange: Exchange, kind: str) -> list[int]:
        return [index for index in self.indices(kind) if self.event(index).facts.get("ask") == exchange.ask]

    def check(
        self, requirement: str, problem: object, exchange: Exchange, event: int | None = None, expected: str = ""
    ) -> None:
        shown_in = next(index for index in (event, exchange.answered, self.end) if index is not None)
        self.sheet.check(
            "client",
            requirement,
            problem,
            event=shown_in,
            cause=exchange.asked,
            expected=expected,
            cause_path=exchange.fault_path,
        )

    def _weigh_exchange(self, exchange: Exchange, ask: Ask) -> None:
        if ask.cancel == "early" and exchange.cancelled:
            self._weigh_cancelled(exchange)
        elif exchange.answered is None:
            self._weigh_unanswered(exchange)
        elif exchange.answer is None and not exchange.declined:
            pass  # answered in a way that the wire rules have faulted
        else:
            self.sheet.exercise("client", "rpc.reply", "rpc.survive", "mrtr.no-responses")
            if exchange.refusal and self.case.either:
                self.sheet.withdraw(
                    each
                    for each in self.sheet.findings
                    if each.cause == exchange.asked and each.requirement.startswith("err.")
                )
            elif exchange.refusal:
                self._weigh_illegal(exchange, exchange.refusal)
            elif not (exchange.declined and self._doomed(exchange)):
                self._weigh_legal(exchange, ask)

    def _doomed(self, exchange: Exchange) -> bool:
        """A round has one retry, so it falls with any of its requests."""
        asks = list(self.case.asks)
        siblings = (each for each in self.exchanges if each.asked == exchange.asked and each is not exchange)
        return any(each.refusal or "error" in asks[each.ask or 0].answer for each in siblings)

    def _weigh_unanswered(self, exchange: Exchange) -> None:
        expected = exchange.refusal.expected if exchange.refusal else "a result or an error"
        if self.transcript.revision == V25:
            made_task = any(call.exchange is exchange and call.response for call in self.conversation.calls)
            self.check(
                "task.result" if made_task else "rpc.reply",
                f"no response: {self.ending()}",
                exchange,
                expected=expected,
            )
        elif not exchange.refusal and not self.model_events(exchange, "prompt") and not self._doomed(exchange):
            self._weigh_refused_legal(exchange)
        elif exchange.refusal and (prompts := self.model_events(exchange, "prompt")):
            self._asked_model(exchange, exchange.refusal, prompts[0])
        if not exchange.refusal and self.case.tests in ("stdio.framing", "http.post", "cancel.race"):
            self.check(self.case.tests, f"no answer: {self.ending()}", exchange)

    def _weigh_survival(self) -> None:
        """The client must be heard from again, or a crash would pass for a refusal."""
        if not self.indices("exit", "silence") or self.event(self.end).facts.get("orderly"):
            return
        if self.transcript.revision != V25 and self.exchanges and self.exchanges[-1].answered is None:
            self.check("rpc.survive", f"neither a retry nor a new call: {self.ending()}", self.exchanges[-1])
        elif self.case.tests == "cancel.race" and all(each.answered for each in self.exchanges):
            self.sheet.check("client", "cancel.race", self.ending(), event=self.end)
        self.doubt(f"the client did not go on: {self.ending()}")

    def _weigh_cancelled(self, exchange: Exchange) -> None:
        aborted = self.model_events(exchange, "abort")
        if dig(exchange.params, "task") is not None:
            self.verdict.accepted = True
            return
        released = min(self.model_events(exchange, "reply"), default=len(self.transcript.events))
        was_read = any(
            each.answered is not None and exchange.asked < each.answered < released for each in self.exchanges
        )
        self.verdict.accepted = exchange.answer is None
        if exchange.answer is None:
            self.sheet.exercise("client", "cancel.stop")
        elif aborted or (exchange.answered or 0) < released:
            self.check("cancel.stop", "stopped the request, yet responded to it", exchange, expected="no response")
        elif was_read and self.case.neighbour and self.known.neighbour.accepted:
            problem = f"responded, though it drops a cancelled request in {self.case.neighbour.id}"
            self.check("cancel.stop", problem, exchange, expected="no response")
        elif self.case.tests == "cancel.stop":
            self.doubt("it responded after the cancellation, which is allowed if it cannot cancel")
        if self.known.model == "provider" and self.case.tests == "cancel.stop":
            self.check(
                "model.faithful", not aborted and "the provider's request was not aborted", exchange, exchange.asked
            )

    def _weigh_illegal(self, exchange: Exchange, refusal: Refusal) -> None:
        if exchange.completed:
            self._excuse_scripted(exchange)  # the wire rules have faulted the completion
        elif prompts := self.model_events(exchange, "prompt"):
            self._asked_model(exchange, refusal, prompts[0])
        elif dig(exchange.answer, "error", "code") == DENIED and refusal.code_requirement:
            self.doubt("it was denied with -1, which says nothing of its fault")
        elif refusal.requirement == "cap.declare":  # a client that cannot sample has no legal neighbour
            self.sheet.exercise("client", refusal.requirement)
        else:
            self.count_refusal(refusal.requirement)

    def _asked_model(self, exchange: Exchange, refusal: Refusal, prompt: int) -> None:
        problem = f"passed an illegal request to the model: {refusal.fault}"
        self.check(refusal.requirement, problem, exchange, prompt, refusal.expected)

    def _weigh_legal(self, exchange: Exchange, ask: Ask) -> None:
        prompts, replies = (self.model_events(exchange, kind) for kind in ("prompt", "reply"))
        if not prompts and not exchange.completed:
            self._weigh_refused_legal(exchange)
            return
        self.sheet.exercise("client", "content.accept-valid", *(name for name in _BLAMED if name == self.case.tests))
        if self.known.model == "own":
            return
        fidelity = "sdk.lossless" if self.known.model == "adapter" else "model.faithful"
        if not replies:
            self.check(
                fidelity,
                "answered without waiting for the model" if prompts else "answered without asking the model",
                exchange,
            )
            return
        self.sheet.exercise("client", fidelity)
        self._weigh_prompt(exchange, prompts[0])
        reply = self.event(replies[-1]).data
        if "error" in reply:
            self._weigh_model_error(exchange, reply["error"], fidelity)
        else:
            self._weigh_result(exchange, ask, replies[-1], fidelity)

    def _weigh_refused_legal(self, exchange: Exchange) -> None:
        code, lacking = (
            dig(exchange.answer, "error", "code"),
            media_in(exchange.params.get("messages")) - self.known.media,
        )
        if self.case.either or is_unsettled(exchange.params):
            return
        if code == DENIED:
            self.doubt("the client denied a legal request, as it may")
        elif lacking:
            self.doubt(f"the client refused a request with {' and '.join(sorted(lacking))} content, which it may lack")
        elif self.case.is_control and code != protocol.INVALID_PARAMS:
            self.doubt(f"a plain request was refused: {self.how_refused(exchange)}")
        elif self.known.model == "own" and code != protocol.INVALID_PARAMS:
            self.doubt("the client refused a legal request, for a reason that the kit cannot see")
        else:
            blamed = self.case.tests if self.case.tests in _BLAMED and self.known.neighbour.accepted else None
            as_malformed = self.known.model == "adapter" or code == protocol.INVALID_PARAMS
            requirement = (blamed or "content.accept-valid") if as_malformed else "model.faithful"
            problem = f"a legal request never reached the model: {self.how_refused(exchange)}"
            self.check(requirement, problem, exchange, expected="the request goes to the model")

    def how_refused(self, exchange: Exchange) -> str:
        if exchange.answer:
            return show_error(exchange.answer.get("error"))
        if exchange.answered is None:
            return self.ending()
        told = dig(self.event(exchange.answered).data, "params", "arguments", "error")
        return "no retry came" + (f"; the client said {show(told, 200)}" if told else "")

    def _weigh_prompt(self, exchange: Exchange, index: int) -> None:
        prompt = self.event(index)
        if self.known.model == "adapter":
            losses = [found for found in [crossing.loss(exchange.params, prompt.data)] if found]
        else:
            losses = list(provider.losses_in(exchange.params, prompt.data, prompt.facts["dialect"]))
        for lost in losses:
            self.check(lost.requirement, f"on the way to the model, {lost}", exchange, index)
        earlier = [each for each in self.exchanges if each.answered is not None and each.answered < exchange.asked]
        if earlier:
            own, given = (" ".join(_texts(params)) for params in (exchange.params, prompt.data))
            kept = [
                text
                for each in earlier
                for text in _texts(each.params)
                if len(text) > 15 and text in given and text not in own
            ]
            requirement = "model.faithful" if self.transcript.revision == V25 else "model.no-carry-over"
            if kept or self.transcript.revision != V25:
                self.check(
                    requirement,
                    kept and f"{show(kept[0])}, of an earlier request, went to the model again",
                    exchange,
                    index,
                )

    def _weigh_model_error(self, exchange: Exchange, error: Obj, fidelity: str) -> None:
        code = dig(exchange.answer, "error", "code")
        if error["code"] == DENIED and self.transcript.revision == V25:
            problem = code != DENIED and f"the user's denial came back as {'a result' if code is None else show(code)}"
            made_task = dig(exchange.params, "task") is not None
            self.check(
                "task.result" if made_task else "err.user-rejected", problem, exchange, expected=f"error {DENIED}"
            )
        elif exchange.completed:
            self.check(
                fidelity, f"the model's error {error['code']} came back as a completion", exchange, expected="an error"
            )

    def _weigh_result(self, exchange: Exchange, ask: Ask, reply_index: int, fidelity: str) -> None:
        reply, result = self.event(reply_index), dig(exchange.answer, "result")
        said = reply.data["result"]
        faults = self._excuse_scripted(exchange)
        if not exchange.completed:
            if illegal := [fault.requirement for fault in faults if fault.requirement not in _EITHER_WAY]:
                self.count_refusal(*illegal)
            elif not faults and not self.case.either and (self.known.model == "adapter" or _has_substance(said)):
                problem = f"the model's legal answer was not returned: {self.how_refused(exchange)}"
                self.check(fidelity, problem, exchange, expected="the model's result")
            return
        if self.known.model == "provider":
            losses = list(provider.losses_out(said, result if isinstance(result, dict) else {}, reply.facts["dialect"]))
        else:
            losses = [found for found in [crossing.loss(said, result)] if found and not faults]
        for lost in losses:
            self.sheet.check(
                "client", lost.requirement, f"on the way back, {lost}", event=exchange.answered, cause=reply_index
            )
        if ask.ramble:
            words, limit = len(text_of(result).split()), exchange.params["maxTokens"]
            given = dig(self.event(self.model_events(exchange, "prompt")[0]).data, "maxTokens")
            problem = (
                words > limit and f"{words} words for maxTokens {limit}; the model's limit was {given or 'absent'}"
            )
            self.check(
                "model.max-tokens-25" if self.transcript.revision == V25 else "model.max-tokens", problem, exchange
            )

    def _excuse_scripted(self, exchange: Exchange) -> list[Fault]:
        """Keeps the client from blame for the scripted model's own words, and returns their faults."""
        prompts, replies = (self.model_events(exchange, kind) for kind in ("prompt", "reply"))
        if not replies or "result" not in (reply := self.event(replies[-1]).data):
            return []
        if self.known.model == "provider":
            self.sheet.withdraw(each for each in exchange.result_findings if each.requirement == "result.tool-known")
            return []
        faults = result_faults(reply["result"], self.transcript.revision, self.event(prompts[-1]).data)
        broken = {fault.requirement for fault in faults}
        for finding in exchange.result_findings:
            finding.relayed = finding.requirement in broken
        self.sheet.withdraw(
            each for each in exchange.result_findings if each.relayed and each.requirement in _EITHER_WAY
        )
        return faults


def _has_substance(reply: Obj) -> bool:
    """A host may turn a provider's empty answer into an error."""
    return bool(text_of(reply).strip() or blocks(reply, "tool_use"))


def _texts(params: Any) -> list[str]:
    return [text for block in request_blocks(params, "text") if isinstance(text := block.get("text"), str)]
