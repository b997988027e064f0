"""Judging a client: whether it took each legal request, refused each illegal one, and lived on."""

from itertools import chain
from math import inf

from ..protocol.content import Fault, blocks
from ..protocol.messages import DENIED, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND
from ..protocol.refusals import Refusal, result_refusal
from ..protocol.revisions import Feature
from ..protocol.rules import is_unsettled, result_faults
from ..protocol.values import as_list, dig
from ..transcript import traits
from ..transcript.case import Case
from ..transcript.events import Exit, Silence
from ..transcript.transcript import Mark, Transcript
from . import sampling
from .base import CaseJudge
from .client_exchange import ClientExchange
from .client_model import UNSCRIPTED_DENIAL, check_model_traffic, check_returned_result
from .finding import Finding
from .kinds import Kind
from .outcomes import Checker, Inconclusive, Met, Outcomes
from .verdict import Known

# A client that fails a legal request in a case about one of these breaks it.
_BROKEN_BY_SILENCE = ("stdio.framing", "http.post", "rpc.batch", "cancel.race")
_BROKEN_BY_REFUSAL = (*_BROKEN_BY_SILENCE, "schema.dialect", "task.ignore")
# A case that says `either` lifts these duties to refuse. A capability gate holds all the same.
_LIFTED_BY_EITHER = ("err.validate", "err.missing-result", "err.mixed-content")
# Clients should bound loops, and no number is set. A refusal from here on may be that bound.
_MANY_ROUNDS = 3
_MANY_TOOL_TURNS = 5
_NO_HANDLER = (INVALID_REQUEST, METHOD_NOT_FOUND)


class ClientJudge(CaseJudge):
    def __init__(self, case: Case, transcript: Transcript, known: Known) -> None:
        super().__init__(case, transcript, known)
        self.samples = [ClientExchange(self, exchange) for exchange in self.exchanges]

    @property
    def completed_all(self) -> bool:
        return sum(each.completed for each in self.exchanges) == len(list(self.case.asks))

    @property
    def may_be_backing_off(self) -> bool:
        """A host that went silent after its provider failed may be waiting to try again."""
        failed = any("error" in reply.content for each in self.samples for _, reply in each.replies)
        return self.known.model == "provider" and failed and self.transcript.has(Silence)

    @property
    def broke_off(self) -> bool:
        """Whether the client crashed or hung."""
        last = self.transcript.events[self.end]
        return isinstance(last, Silence) or (isinstance(last, Exit) and (not last.orderly or self.known.should_stay))

    def is_unanswered(self, sample: ClientExchange) -> bool:
        answered = sample.exchange.answered
        return answered is None or (self.revision.has(Feature.SERVER_REQUESTS) and answered.event > self.end)

    def check_content(self) -> Outcomes:
        for sample in self.samples:
            refusal = sample.exchange.refusal
            if refusal and not (self.case.either and refusal.requirement in _LIFTED_BY_EITHER):
                yield from sampling.check_not_completed(sample.exchange)
            yield from check_returned_result(sample)

    def check_answer(self, sample: ClientExchange) -> Outcomes:
        """What the client did with one of the case's requests."""
        exchange = sample.exchange
        if self.is_unanswered(sample):
            yield from self._check_unanswered(sample)
        elif exchange.answer is not None or exchange.declined:  # or else the wire rules have faulted the retry
            yield Met("client", ("rpc.reply", "rpc.survive", "mrtr.no-responses"))
            if exchange.refusal:
                if not self.case.either and not exchange.completed:
                    yield from self._check_refusal(sample, exchange.refusal)
            elif not (exchange.declined and self._falls_with_its_round(sample)):
                yield from self._check_legal(sample)

    def check_survival(self) -> Outcomes:
        """The client must be heard from again, or a crash would pass for a refusal."""
        if not self.broke_off:
            return
        owed = [call for call in self.calls if call.sender == "server" and (call.responded or inf) > self.end]
        owes_response = any(not (call.exchange and call.exchange.cancelled) for call in owed)  # a finding of its own
        # An agent may simply have ended its turn.
        may_be_done = self.known.model != "adapter" and isinstance(self.transcript.events[self.end], Silence)
        if self.samples and self.revision.has(Feature.ROUND_TRIPS) and self.exchanges[-1].answered is None:
            yield self._broke_off("rpc.survive", Kind.NO_RETRY)
        elif self.samples and not owes_response and not may_be_done:
            yield self._broke_off(
                "cancel.race" if self.case.tests == "cancel.race" else "rpc.survive", Kind.STOPPED_AFTER
            )
        yield Inconclusive(f"the client did not go on: {self.ending}")

    def _broke_off(self, requirement: str, kind: Kind) -> Finding:
        checker = Checker("client", Mark(self.end), self.exchanges[-1].provocation)
        return checker.broken(requirement, self.ending, kind=kind, input_fault=self._illegal_input())

    def _illegal_input(self) -> Fault | None:
        """What was illegal in the case's requests, or in its model's answers."""
        of_requests = (each.refusal.fault for each in self.exchanges if each.refusal)
        answers = (
            reply.content.get("result") for each in self.samples for _, reply in each.replies if not reply.dialect
        )
        of_answers = (result_refusal(result_faults(each, self.revision)) for each in answers if each is not None)
        return next(filter(None, chain(of_requests, of_answers)), None)

    def no_response(self, sample: ClientExchange, requirement: str) -> Finding:
        refusal = sample.exchange.refusal
        expected = refusal.expected if refusal else "a result or an error"
        return sample.at(self.end).broken(
            requirement, self.ending, kind=Kind.NO_RESPONSE, expected=expected, input_fault=self._illegal_input()
        )

    def _falls_with_its_round(self, sample: ClientExchange) -> bool:
        """A round has one retry, so it fails as a whole if another of its requests does."""
        event = sample.exchange.asked.event
        others = (each for each in self.samples if each.exchange.asked.event == event and each is not sample)
        return any(each.exchange.refusal or "error" in each.ask.answer for each in others)

    def _check_unanswered(self, sample: ClientExchange) -> Outcomes:
        refusal = sample.exchange.refusal
        if self.revision.has(Feature.SERVER_REQUESTS):
            yield self.no_response(sample, "rpc.reply")
        elif refusal:
            yield from _check_not_prompted(sample, refusal)
        elif not sample.prompts and not self.broke_off and not self._falls_with_its_round(sample):
            yield from self._check_refused_legal(sample)
        if not refusal and self.case.tests in _BROKEN_BY_SILENCE:
            yield sample.at().broken(self.case.tests, self.ending, kind=Kind.NO_RESPONSE)

    def _check_refusal(self, sample: ClientExchange, refusal: Refusal) -> Outcomes:
        """An illegal request got no completion. That shows a check in the client only if nothing else explains it."""
        code = sample.exchange.error_code
        if sample.prompts:
            yield from _check_not_prompted(sample, refusal)
            yield from sampling.check_refusal_code(sample.exchange)
        elif sample.was_denied and refusal.code_requirement:
            yield Inconclusive(f"it was denied with {code}, which says nothing of its fault")
        elif refusal.requirement == "cap.declare":  # a client that cannot sample has no legal neighbour
            yield Met("client", (refusal.requirement,))
        elif lack := self.lacked(traits.of_request(sample.exchange.params)):
            yield lack
        elif refused := sorted(traits.of_request(sample.exchange.params) & self.known.refused):
            yield Inconclusive(f"it was refused, but so is a legal request with {refused[0]}")
        elif code not in (None, INVALID_PARAMS) and (bound := _past_a_bound(sample)):
            yield Inconclusive(f"it was refused, but {bound}")
        else:
            yield self.credit_refusal(refusal.requirement)
            if self.known.neighbour.accepted:  # or else the code may answer whatever the neighbour was refused for
                yield from sampling.check_refusal_code(sample.exchange)

    def _check_legal(self, sample: ClientExchange) -> Outcomes:
        exchange = sample.exchange
        rounds = len({each.asked.event for each in self.exchanges if each.asked.event <= exchange.asked.event})
        if exchange.declined and rounds >= _MANY_ROUNDS and "result" in sample.ask.answer:
            yield Inconclusive(f"the client gave up in round {rounds}, which may be its bound: {sample.how_refused}")
        elif exchange.completed or sample.prompts:
            aim = [self.case.tests] if self.case.tests in _BROKEN_BY_REFUSAL else []
            yield Met("client", ("content.accept-valid", *aim))
            yield from check_model_traffic(sample, self.samples)
        else:
            yield from self._check_refused_legal(sample)

    def _check_refused_legal(self, sample: ClientExchange) -> Outcomes:
        code = sample.exchange.error_code
        if self.case.either or is_unsettled(sample.exchange.params):
            return
        if sample.was_denied and self.known.model != "adapter":
            yield Inconclusive("the host denied a legal request, as its policy may")
        elif code != DENIED and (lack := self.lacked(traits.of_request(sample.exchange.params))):
            yield lack
        elif bound := _past_a_bound(sample):
            yield Inconclusive(f"a legal request was refused, but {bound}")
        elif self.known.model == "own" and not self._cannot_sample(code):
            what = "a plain request was refused" if self.case.is_control else "the kit cannot see why it was refused"
            yield Inconclusive(f"{what}: {sample.how_refused}")
        else:
            requirement = "content.accept-valid"
            # A task is not passed on to a provider, so its refusal is the SDK's own.
            is_hosts = self.known.model == "provider" and self.case.tests != "task.ignore"
            if is_hosts and code != INVALID_PARAMS:  # a host did not call it malformed
                requirement = "model.faithful"
            elif self.case.tests in _BROKEN_BY_REFUSAL and self.known.neighbour.accepted:
                requirement = self.case.tests
            yield sample.at().broken(
                requirement,
                sample.how_refused,
                kind=Kind.REQUEST_REFUSED,
                expected="the request goes to the model",
                topic=UNSCRIPTED_DENIAL if code == DENIED else "",
            )

    def _cannot_sample(self, code: object) -> bool:
        """Whether a refusal is the client's own doing, and not that of a model which the kit has not seen it ask."""
        declared_unasked = self.case.is_control and self.case.capabilities == "none"
        return declared_unasked or code == INVALID_PARAMS or (self.case.is_control and code in _NO_HANDLER)


def _check_not_prompted(sample: ClientExchange, refusal: Refusal) -> Outcomes:
    for index, _ in sample.prompts[:1]:
        yield sample.at(index).broken(
            refusal.requirement, kind=Kind.PROMPTED_ILLEGAL, input_fault=refusal.fault, expected=refusal.expected
        )


def _past_a_bound(sample: ClientExchange) -> str:
    """A reason to refuse that holds whether the request is legal or not."""
    turns = sum(bool(blocks(each, "tool_use")) for each in as_list(dig(sample.exchange.params, "messages")))
    return f"its {turns} tool turns may be past the client's bound" if turns >= _MANY_TOOL_TURNS else ""
