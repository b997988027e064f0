"""Requests paired with their answers: a JSON-RPC call, and a sampling exchange however it travelled."""

from dataclasses import dataclass, field
from typing import Any

from ...protocol.content import Fault
from ...protocol.messages import Obj, Role
from ...protocol.refusals import Refusal
from ...protocol.revisions import Revision
from ...protocol.rules import answer_faults, result_faults
from ...protocol.values import dig
from ...transcript.events import Step
from ...transcript.transcript import Mark


@dataclass(slots=True, eq=False)
class Exchange:
    """A sampling request, and what became of it."""

    params: Any
    asked: Mark  # where the params are
    capabilities: Obj | None  # what the client had declared; None if a log does not show it
    faults: list[Fault]
    refusal: Refusal | None  # why the client should refuse it
    ask: int | None  # which of the case's requests this is, if the kit sent it
    revision: Revision
    echoed: list[Fault]  # those of its faults that repeat an illegal value of an earlier result
    answer: Obj | None = None  # has a `result` or an `error`
    answered: Mark | None = None  # the message that ended it, and where its result is or would be
    declined: bool = False  # in a round trip, a fresh call came where the retry was due
    cancelled: bool = False
    result_faults: list[Fault] = field(default_factory=list)  # of its result alone

    @property
    def completed(self) -> bool:
        return self.answer is not None and "result" in self.answer

    @property
    def result(self) -> Any:
        return dig(self.answer, "result")

    @property
    def faults_as_answer(self) -> list[Fault]:
        """Those of its result, alone and against its request. A sound result is not validated again."""
        check = result_faults if self.result_faults else answer_faults
        return check(self.result, self.revision, self.params)

    @property
    def error_code(self) -> Any:
        return dig(self.answer, "error", "code")

    @property
    def provocation(self) -> Mark:
        """The request, or the member for which it should be refused."""
        return self.asked.inside(self.refusal.fault.path) if self.refusal else Mark(self.asked.event)

    def ended_before(self, event: int) -> bool:
        return self.answered is not None and self.answered.event < event


@dataclass(slots=True, eq=False)
class Call:
    """A JSON-RPC request, and what became of it."""

    sender: Role
    message: Obj
    index: int  # of its event
    capabilities: Obj | None  # what the client had declared
    step: Step | None = None
    will_cancel: bool = False
    stream: str | None = None
    response: Obj | None = None
    responded: int | None = None  # the index of that event
    progress: float | None = None
    exchange: Exchange | None = None

    @property
    def method(self) -> Any:
        return self.message["method"]

    @property
    def params(self) -> Any:
        return self.message.get("params")

    @property
    def result(self) -> Any:
        return dig(self.response, "result")

    @property
    def error(self) -> Any:
        return dig(self.response, "error")

    @property
    def succeeded(self) -> bool:
        return isinstance(self.result, dict) and not self.result.get("isError")
