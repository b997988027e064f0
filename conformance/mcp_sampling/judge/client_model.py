"""What a client makes of a legal request on the way to its model, and of the model's answer on the way back."""

from collections.abc import Sequence

from ..protocol import codec
from ..protocol.content import Fault, blocks, request_texts, text_of
from ..protocol.later_content import REVISION_GATE
from ..protocol.messages import DENIED, Obj
from ..protocol.revisions import Feature
from ..protocol.rules import result_faults
from ..protocol.values import as_object, dig, show
from ..transcript import traits
from ..transcript.events import Prompt, Reply
from ..transcript.transcript import Mark
from . import coverage, provider_diff, sdk_diff
from .client_exchange import ClientExchange
from .difference import End, beyond, check_differences
from .kinds import Kind, Leg
from .outcomes import Checker, Inconclusive, Outcomes
from .providers import refusals, repairs

# Passing these on breaks one rule and refusing them another, so a client may do either with the model's words.
_EITHER_WAY = frozenset(("result.single-block", "result.stop-spelling", "result.tool-known", "result.tool-use-blocks"))
UNSCRIPTED_DENIAL = "as-if-denied"  # the topic of a cause: a -1 that the model did not give
_UNDECODED = "\ufffd".encode()
_TELLING_LENGTH = 16  # shorter text may recur by chance


def check_returned_result(sample: ClientExchange) -> Outcomes:
    """The result on the wire. A fault that was in the scripted model's own words is relayed, or no fault at all."""
    exchange = sample.exchange
    if not exchange.completed or exchange.answered is None:
        return
    scripted = {fault.requirement for fault in _scripted_faults(sample)}
    left_out = _EITHER_WAY & scripted
    if sample.judge.known.model == "provider" and sample.replies:
        left_out = _EITHER_WAY - {"result.single-block"}  # provider_diff compares these with what the provider said
    checker = Checker("client", exchange.answered, Mark(exchange.asked.event))
    faults = exchange.faults_as_answer
    relayed = scripted - {REVISION_GATE}  # only the SDK knows what it negotiated
    yield from (
        checker.report_fault(each, relayed=each.requirement in relayed)
        for each in faults
        if each.requirement not in left_out
    )
    yield checker.met(*coverage.of_result(exchange.result, exchange.params) - {each.requirement for each in faults})


def check_model_traffic(sample: ClientExchange, samples: Sequence[ClientExchange]) -> Outcomes:
    """`sample` is a legal request that the client took, and `samples` are all those of its case."""
    if sample.judge.known.model == "own":
        return
    if not sample.replies:
        problem = f"answered without {'waiting for' if sample.prompts else 'asking'} the model"
        yield sample.at().broken(_fidelity_rule(sample), problem, kind=Kind.ADDED, topic="result")
        return
    (prompted, prompt), (replied, reply) = sample.prompts[0], sample.replies[-1]
    yield from _check_prompt(sample, prompted, prompt)
    yield from _check_carry_over(sample, samples, prompted, prompt)
    if "error" in reply.content:
        yield from _check_model_error(sample, reply.content["error"])
    elif sample.exchange.completed:
        yield from _check_way_back(sample, replied, reply)
        yield from _check_length(sample, prompt)
    else:
        yield from _check_withheld(sample, reply.content["result"])


def _fidelity_rule(sample: ClientExchange) -> str:
    return "sdk.lossless" if sample.judge.known.model == "adapter" else "model.faithful"


def _scripted_faults(sample: ClientExchange) -> list[Fault]:
    """The faults of the result that the model gave an adapter. A provider's answer is no sampling result."""
    if not sample.replies or sample.judge.known.model == "provider":
        return []
    said = sample.replies[-1][1].content
    return (
        result_faults(said["result"], sample.judge.revision, sample.prompts[-1][1].content) if "result" in said else []
    )


def _check_prompt(sample: ClientExchange, index: int, prompt: Prompt) -> Outcomes:
    params, aim, checker = sample.exchange.params, sample.judge.case.tests, sample.at(index)
    given, passed = (
        End(sample.exchange.asked, params),
        End(Mark(index), prompt.data, "provider" if prompt.dialect else "mcp"),
    )
    if aim in ("stdio.framing", "http.post") and _UNDECODED in codec.encode(prompt.content):
        yield checker.broken(aim, "a character that came in two reads reached the model as U+FFFD")
    elif prompt.dialect:
        yield from refusals.check_acceptable(checker, prompt)
        params = repairs.as_repaired(params, prompt)
        yield from check_differences(
            "client",
            given,
            passed,
            "model.faithful",
            Leg.TO_MODEL,
            provider_diff.of_prompt(params, prompt.content, prompt.dialect),
        )
    else:
        yield from check_differences(
            "client",
            given,
            passed,
            "sdk.lossless",
            Leg.TO_MODEL,
            sdk_diff.between(params, prompt.content, sample.judge.revision),
        )


def _check_carry_over(
    sample: ClientExchange, samples: Sequence[ClientExchange], index: int, prompt: Prompt
) -> Outcomes:
    earlier = [each.exchange for each in samples if each.exchange.ended_before(sample.exchange.asked.event)]
    if not earlier:
        return
    own, given = (" ".join(request_texts(params)) for params in (sample.exchange.params, prompt.content))
    texts = (text for each in earlier for text in (*request_texts(each.params), text_of(each.result)))
    kept = next((text for text in texts if len(text) >= _TELLING_LENGTH and text in given and text not in own), None)
    checker = sample.at(index)
    if kept:
        requirement = "model.no-carry-over" if sample.judge.revision.has(Feature.PARAMETER_RULES) else "model.faithful"
        problem = f"{show(kept)}, of an earlier exchange, went to the model again"
        yield checker.broken(requirement, problem, topic="model.no-carry-over")
    else:
        yield checker.met("model.no-carry-over")


def _check_model_error(sample: ClientExchange, error: Obj) -> Outcomes:
    code = sample.exchange.error_code
    if error["code"] == DENIED and sample.judge.revision.has(Feature.REFUSAL_CODES):
        requirement = "err.user-rejected" if dig(sample.exchange.params, "task") is None else "task.result"
        problem = f"the user's denial came back as {'a result' if code is None else show(code)}"
        yield sample.at().require(code == DENIED, requirement, problem, expected=f"error {DENIED}")
    elif sample.exchange.completed:
        problem = f"the model's error {error['code']} came back as a completion"
        yield sample.at().broken(
            _fidelity_rule(sample), problem, kind=Kind.DROPPED, topic="model-error", expected="an error"
        )


def _check_withheld(sample: ClientExchange, said: Obj) -> Outcomes:
    """The model answered, and the client returned no result."""
    judge, faults, denied = sample.judge, _scripted_faults(sample), sample.exchange.error_code == DENIED
    # A host may turn a provider's empty answer into an error.
    empty = judge.known.model == "provider" and not text_of(said).strip() and not blocks(said, "tool_use")
    # The parts of a provider's answer are no array of the protocol's, so a host that lacks those has no excuse.
    held = traits.of_answer({"result": said}) - ({"result.arrays"} if judge.known.model == "provider" else set())
    if illegal := [fault.requirement for fault in faults if fault.requirement not in _EITHER_WAY]:
        yield judge.credit_refusal(*illegal)
    elif denied and judge.known.model == "provider":
        yield Inconclusive("the host denied the model's answer, as its policy may")
    elif not denied and (lack := judge.lacked(held)):
        yield lack
    elif not faults and not empty and not judge.case.either:
        yield sample.at().broken(
            _fidelity_rule(sample),
            sample.how_refused,
            kind=Kind.ANSWER_WITHHELD,
            expected="the model's result",
            topic=UNSCRIPTED_DENIAL if denied else "",
        )


def _check_way_back(sample: ClientExchange, index: int, reply: Reply) -> Outcomes:
    assert sample.exchange.answered
    said, result = reply.content["result"], sample.exchange.result
    given = End(Mark(index, ("result",)), said)
    passed = End(sample.exchange.answered, result)
    if reply.dialect:
        renamed = repairs.new_names(sample.exchange.params, sample.prompts[-1][1])
        result = repairs.with_names(as_object(result), renamed)
        yield from check_differences(
            "client",
            given,
            passed,
            "model.faithful",
            Leg.FROM_MODEL,
            provider_diff.of_result(said, as_object(result), reply.dialect),
        )
    elif {fault.requirement for fault in _scripted_faults(sample)} <= {"result.single-block", "result.tool-known"}:
        losses = sdk_diff.between(said, result, sample.judge.revision)
        yield from check_differences(
            "client", given, passed, "sdk.lossless", Leg.FROM_MODEL, beyond(losses, sample.exchange.result_faults)
        )


def _check_length(sample: ClientExchange, prompt: Prompt) -> Outcomes:
    if sample.ask.ramble:
        words, limit = len(text_of(sample.exchange.result).split()), sample.exchange.params["maxTokens"]
        given, allowed = dig(prompt.content, "maxTokens"), max(limit, repairs.least_limit(prompt))
        problem = f"{words} words for maxTokens {limit}; the model's limit was {given or 'absent'}"
        has_rule = sample.judge.revision.has(Feature.PARAMETER_RULES)
        yield sample.at().require(
            words <= allowed,
            "model.max-tokens" if has_rule else "model.max-tokens-25",
            problem,
            topic="model.max-tokens",
        )
