"""What the receiver of a faulty request or result should do with it."""

from dataclasses import dataclass
from itertools import chain

from .content import Fault
from .later_content import REVISION_GATE
from .messages import INVALID_PARAMS
from .requirements import REQUIREMENTS
from .revisions import Feature, Revision

_OWN_CODE = {"flow.result-follows-use": "err.missing-result", "flow.results-only": "err.mixed-content"}
_GATES = {"cap.sampling-gate": "cap.declare", "cap.tools-gate": "cap.tools-refuse"}
_REFUSED_IN_RESULTS = ("content.non-empty", "result.assistant", "flow.unique-use-id")


@dataclass(frozen=True, slots=True)
class Refusal:
    fault: Fault
    requirement: str  # broken by accepting the request
    code_requirement: str | None  # broken by refusing it with a code other than -32602
    revision: Revision

    @property
    def expected(self) -> str:
        if self.revision.has(Feature.ROUND_TRIPS):
            return "no retry: the call fails in the client, and the model is not asked"
        code = f"error {INVALID_PARAMS}" if self.code_requirement else "an error, with any code"
        return f"{code}, and the model is not asked"


def refusal_for(faults: list[Fault], revision: Revision) -> Refusal | None:
    """The strongest reason to refuse a request with these faults."""
    if not faults:
        return None
    faults = [fault for fault in faults if fault.requirement != REVISION_GATE]  # a client may know more than it must
    for fault in faults:
        if gate := _GATES.get(fault.requirement):
            return Refusal(fault, gate, None, revision)
    code_requirement = "err.invalid-params" if revision.has(Feature.SERVER_REQUESTS) else None
    for fault in sorted(faults, key=lambda each: (each.requirement not in _OWN_CODE, not must_be_caught(each))):
        if revision.has(Feature.REFUSAL_CODES) and (own := _OWN_CODE.get(fault.requirement)):
            return Refusal(fault, own, own, revision)
        if REQUIREMENTS[fault.requirement].level == "must":
            return Refusal(fault, "err.validate", code_requirement, revision)
    for fault in faults:  # nothing asks a client to refuse what breaks only a SHOULD
        if REQUIREMENTS[fault.requirement].level == "hardening":
            return Refusal(fault, fault.requirement, code_requirement, revision)
    return None


def result_refusal(faults: list[Fault]) -> Fault | None:
    """The strongest reason to refuse a result with these faults."""
    must = [fault for fault in faults if REQUIREMENTS[fault.requirement].level == "must"]
    others = (fault for fault in faults if fault.requirement in _REFUSED_IN_RESULTS)
    return next(chain(filter(must_be_caught, must), must, others), None)


def must_be_caught(fault: Fault) -> bool:
    """How far "SHOULD validate" reaches: required members, JSON types, enumerations, block types and the tool flow."""
    return REQUIREMENTS[fault.requirement].level == "must" and not unchecked_aspect(fault)


def unchecked_aspect(fault: Fault) -> str:
    """What a receiver would have to check to catch the fault, if that is more than it can fairly be asked to."""
    if fault.requirement in ("content.base64", "content.uri", "content.meta-keys", "req.tool-schema"):
        return "syntax"
    if fault.keyword in ("minimum", "maximum"):
        return "range"
    return "schema" if {"inputSchema", "outputSchema"} & set(fault.path[:-1]) else ""
