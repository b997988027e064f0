"""Hosts that get the translation to or from their provider wrong."""

import asyncio

from mcp_sampling.protocol.content import blocks, request_blocks, text_of
from mcp_sampling.protocol.messages import INVALID_REQUEST, failure

from .host import Agent, Anthropic, OpenAI, ProviderError, gemini_posted, gemini_replied, posted, prompted, replied
from .registry import V25, V26, fault, hook

FAITHFUL = "model.faithful"


def drop(holder, kind):
    holder["content"] = [block for block in blocks(holder) if block["type"] != kind] or [{"type": "text", "text": ""}]


# On the way in


@fault("task.ignore", V25, "gates/task-undeclared")
class RefusesAnUndeclaredTask(OpenAI):
    async def serve(self, method, params):
        return failure(INVALID_REQUEST, "No tasks") if "task" in params else await super().serve(method, params)


@fault(FAITHFUL, V25, "content/conversation")
@gemini_posted
def sends_every_turn_as_user(body, params):
    for content in body.get("contents", ()):
        content["role"] = "user"


@fault(FAITHFUL, V26, "content/same-role-twice", hidden=True)
@prompted
def swaps_neighbours_of_one_role(params):
    messages = params["messages"]
    if len(messages) > 1 and messages[0]["role"] == messages[1]["role"]:
        messages[:2] = messages[1::-1]


@fault(FAITHFUL, V26, "content/several-texts", hidden=True)
@prompted
def sends_first_text_only(params):
    for message in params["messages"]:
        if len(texts := blocks(message, "text")) == len(blocks(message)):
            message["content"] = texts[0]


@fault(FAITHFUL, V25, "content/image*", hidden=True, kind="translation")
@prompted
def drops_images_in_arrays(params):
    for message in params["messages"]:
        if isinstance(message["content"], list):
            drop(message, "image")


@fault(FAITHFUL, V26, "content/audio")
@prompted
def drops_audio_silently(params):
    for message in params["messages"]:
        drop(message, "audio")


@fault(FAITHFUL, V25, "params/system-prompt")
@gemini_posted
def drops_system_prompt(body, params):
    body.pop("systemInstruction", None)


@fault(FAITHFUL, V26, "params/*temperature", hidden=True)
@gemini_posted
def drops_zero_temperature(body, params):
    if not params.get("temperature"):
        body["generationConfig"].pop("temperature", None)


@fault(FAITHFUL, V25, "params/stop-sequences")
@gemini_posted
def drops_stop_sequences(body, params):
    body["generationConfig"].pop("stopSequences", None)


@fault("model.max-tokens", V26, "model/limit")
@gemini_posted
def uses_its_own_limit(body, params):
    body["generationConfig"]["maxOutputTokens"] = 9216


@fault(FAITHFUL, V25, "control/sampling")
@posted
def invents_temperature(body, params):
    body.setdefault("temperature", 0.7)


@fault(FAITHFUL, V26, "control/sampling")
@posted
def adds_its_own_system_prompt(body, params):
    body.setdefault("messages", []).insert(0, {"role": "system", "content": "You are a coding agent."})


@fault(FAITHFUL, V25, "tools/many", hidden=True)
@posted
def offers_sixteen_tools_at_most(body, params):
    del body.get("tools", [])[16:]


@fault("model.choice-required", V26, "tools/choice-required", also=(FAITHFUL,))
@posted
def maps_required_to_auto(body, params):
    if body.get("tool_choice") == "required":
        body["tool_choice"] = "auto"


@fault("model.choice-none", V25, "tools/choice-none", also=(FAITHFUL,))
@posted
def drops_none(body, params):
    if body.get("tool_choice") == "none":
        del body["tool_choice"]


@fault(FAITHFUL, V25, "tools/choice-auto", also=("result.tool-known",))
@posted
def maps_auto_to_required(body, params):
    if body.get("tool_choice") == "auto":
        body["tool_choice"] = "required"


@fault(FAITHFUL, V26, "flow/reordered-same-tool", hidden=True, kind="translation")
@prompted
def pairs_results_by_position(params):
    for use, result in zip(request_blocks(params, "tool_use"), request_blocks(params, "tool_result"), strict=True):
        result["toolUseId"] = use["id"]


@fault(FAITHFUL, V25, "links/in-tool-result", kind="translation")
@prompted
def drops_links(params):
    for result in request_blocks(params, "tool_result"):
        drop(result, "resource_link")


@fault(FAITHFUL, V26, "links/embedded-text")
@prompted
def drops_resources(params):
    for result in request_blocks(params, "tool_result"):
        drop(result, "resource")


@fault(FAITHFUL, V25, "content/tool-error")
@hook(Anthropic, "on_prompt")
def drops_is_error(params):
    for result in request_blocks(params, "tool_result"):
        result.pop("isError", None)


@fault("model.no-carry-over", V26, "model/no-carry-over")
@fault(FAITHFUL, V25, "model/no-carry-over")
class KeepsTheConversation(OpenAI):
    earlier = ()

    def on_body(self, body, params):
        body["messages"] = [*self.earlier, *body.get("messages", ())]

    def on_result(self, result, params):
        self.earlier = [{"role": "assistant", "content": text_of(result)}]


@fault("model.hint-order", V26, "model/hint-order-openai", hidden=True)
class PrefersItsOwnOrder(OpenAI):
    def choose(self, hints):
        return next((model for model in self.models for hint in hints if hint in model), "gpt-4o")


@fault(FAITHFUL, V25, "cancel/early")
class LeavesTheProviderAtWork(OpenAI):
    async def post(self, body):
        return await asyncio.shield(super().post(body))


@fault("model.provider-rules", V25, "params/high-temperature")
@posted
def passes_any_temperature_on(body, params):
    if "temperature" in params:
        body["temperature"] = params["temperature"]


# On the way out


@fault(FAITHFUL, V26, "provider/cut-arguments")
@replied
def takes_cut_arguments_for_none(reply):
    choice = reply["choices"][0]
    for call in choice["message"].get("tool_calls", ()):
        if not call["function"]["arguments"].endswith(("}", "]")):
            call["function"]["arguments"], choice["finish_reason"] = "{}", "tool_calls"


@fault(FAITHFUL, V25, "provider/rate-limit")
class StaysDownAfterARateLimit(OpenAI):
    limited = False

    async def post(self, body):
        try:
            reply = await super().post(body)
        except ProviderError as error:
            self.limited |= "rate limit" in str(error)
            raise
        if self.limited:
            raise ProviderError("Still rate limited")
        return reply


@fault("result.stop-spelling", V25, "results/stop-max-tokens", also=("model.choice-required",))
@gemini_replied
def reports_truncation_as_end(reply):
    reply["candidates"][0]["finishReason"] = "STOP"


@fault("result.tool-use-blocks", V26, "results/call")
@replied
def reports_calls_as_end(reply):
    if reply["choices"][0]["finish_reason"] == "tool_calls":
        reply["choices"][0]["finish_reason"] = "stop"


@fault("result.tool-use-blocks", V25, "results/parallel-calls", hidden=True)
@replied
def returns_two_calls_at_most(reply):
    del reply["choices"][0]["message"].get("tool_calls", [])[2:]


@fault(FAITHFUL, V26, "results/array-of-texts", hidden=True, kind="translation")
@gemini_replied
def returns_first_part_only(reply):
    del reply["candidates"][0]["content"].get("parts", [])[1:]


@fault(FAITHFUL, V25, "provider/reasoning-before-text", kind="translation")
@gemini_replied
def leaks_reasoning(reply):
    for part in reply["candidates"][0]["content"].get("parts", ()):
        part.pop("thought", None)


@fault(FAITHFUL, V26, "provider/reasoning-before-text", kind="translation")
@replied
def fails_on_reasoning(reply):
    if "reasoning_content" in reply["choices"][0]["message"]:
        raise ProviderError("Unknown member")


@fault(FAITHFUL, V25, "provider/empty-candidate")
@replied
def writes_none_for_no_text(reply):
    message = reply["choices"][0]["message"]
    if message["content"] is None and "tool_calls" not in message:
        message["content"] = "None"


@fault(FAITHFUL, V26, "provider/server-error")
class ReturnsErrorsAsText(OpenAI):
    async def post(self, body):
        try:
            return await super().post(body)
        except ProviderError as error:
            return {"model": "gpt-4o", "choices": [{"message": {"content": str(error)}, "finish_reason": "stop"}]}


@fault("model.max-tokens-25", V25, "model/limit")
@hook(Agent, "on_body")
def agent_drops_limit(body, params):
    del body["max_completion_tokens"]
