"""Checks on the content of one sampling exchange. Live cases and logs share them."""

from typing import Any

from ..protocol.messages import DENIED, INVALID_PARAMS, INVALID_REQUEST
from ..protocol.revisions import Revision
from ..protocol.rules import result_faults
from ..protocol.values import dig, show
from ..transcript.transcript import Mark
from . import coverage
from .finding import Finding
from .kinds import Kind
from .outcomes import Checker, Met, Outcomes
from .wire.records import Exchange


def request_findings(exchange: Exchange, but: tuple[str, ...] = ()) -> list[Finding]:
    checker, faults = Checker("server", exchange.asked), exchange.faults
    return [
        checker.report_fault(each, relayed=each in exchange.echoed) for each in faults if each.requirement not in but
    ]


def check_request(exchange: Exchange, but: tuple[str, ...] = ()) -> Outcomes:
    yield from (findings := request_findings(exchange, but))
    tested = coverage.of_request(exchange.params, exchange.capabilities)
    yield Met("server", tested - {each.requirement for each in findings})


def result_findings(exchange: Exchange) -> list[Finding]:
    assert exchange.answered
    checker = Checker("client", exchange.answered, Mark(exchange.asked.event))
    return [checker.report_fault(each) for each in exchange.faults_as_answer]


def check_result(exchange: Exchange) -> Outcomes:
    yield from (findings := result_findings(exchange))
    yield Met("client", coverage.of_result(exchange.result, exchange.params) - {each.requirement for each in findings})


def check_lone_result(result: Any, at: Mark, revision: Revision) -> Outcomes:
    """One whose request is not known."""
    return Checker("client", at).report_faults(coverage.of_result(result, None), result_faults(result, revision))


def check_not_completed(exchange: Exchange) -> Outcomes:
    """An illegal request gets no completion. Whether a refusal counts in its favour depends on other cases."""
    if (refusal := exchange.refusal) and dig(exchange.result, "content") is not None:
        yield _answer_of(exchange).broken(
            refusal.requirement, kind=Kind.COMPLETED_ILLEGAL, input_fault=refusal.fault, expected=refusal.expected
        )


def check_refusal_code(exchange: Exchange) -> Outcomes:
    """The error with which an illegal request was refused, where a rule fixes its code."""
    refusal, code = exchange.refusal, exchange.error_code
    if refusal and refusal.code_requirement and "error" in (exchange.answer or {}) and code != DENIED:
        right = code == INVALID_PARAMS or (code == INVALID_REQUEST and not isinstance(exchange.params, dict))
        yield _answer_of(exchange).require(
            right,
            refusal.code_requirement,
            show(code),
            kind=Kind.WRONG_CODE,
            input_fault=refusal.fault,
            expected=refusal.expected,
        )


def _answer_of(exchange: Exchange) -> Checker:
    assert exchange.answered
    return Checker("client", Mark(exchange.answered.event), exchange.provocation)
