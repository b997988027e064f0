"""FastMCP's client with one of its three sampling handlers. Usage: client.py openai|anthropic|gemini"""

import json
import os
import sys
from importlib.metadata import version

import anyio
import fastmcp
from fastmcp.client.transports import StdioTransport
from mcp import types

MODE = {"2025-11-25": "legacy", "2026-07-28": "2026-07-28"}.get(os.environ["MCP_CONFORMANCE_PROTOCOL_VERSION"])
CONTEXT = json.loads(os.environ["MCP_CONFORMANCE_CONTEXT"])

fastmcp.settings.check_for_updates = "off"
fastmcp.settings.telemetry_mode = "off"


# Each provider's library is slow to import, so only the one in use is loaded.
def openai_handler():
    from fastmcp.client.sampling.handlers.openai import OpenAISamplingHandler
    from openai import AsyncOpenAI

    return OpenAISamplingHandler("gpt-4o-mini", AsyncOpenAI(base_url=os.environ["OPENAI_BASE_URL"], max_retries=0))


def anthropic_handler():
    from anthropic import AsyncAnthropic
    from fastmcp.client.sampling.handlers.anthropic import AnthropicSamplingHandler

    client = AsyncAnthropic(base_url=os.environ["ANTHROPIC_BASE_URL"], max_retries=0)
    return AnthropicSamplingHandler("claude-haiku-4-5", client)


def gemini_handler():
    from fastmcp.client.sampling.handlers.google_genai import GoogleGenaiSamplingHandler
    from google.genai import Client

    options = {"base_url": os.environ["GOOGLE_GEMINI_BASE_URL"], "retry_options": {"attempts": 1}}
    return GoogleGenaiSamplingHandler("gemini-2.5-flash", Client(vertexai=False, http_options=options))


async def main(provider):
    if MODE is None or "tasks" in CONTEXT["capabilities"]:
        return 77

    make_handler = {"openai": openai_handler, "anthropic": anthropic_handler, "gemini": gemini_handler}[provider]
    sampling = types.ClientCapabilities.model_validate(CONTEXT["capabilities"]).sampling
    async with fastmcp.Client(
        CONTEXT.get("url") or StdioTransport(CONTEXT["command"][0], CONTEXT["command"][1:], keep_alive=False),
        mode=MODE,
        client_info=types.Implementation(name="fastmcp", version=version("fastmcp")),
        sampling_handler=None if sampling is None else make_handler(),
        sampling_capabilities=sampling,
    ) as client:
        arguments = {}
        for _ in range(CONTEXT["maxCalls"]):
            try:
                result = await client.call_tool("next", arguments)
            except Exception as error:
                arguments = {"error": str(error) or repr(error)}
                continue
            if next((block.text for block in result.content if block.type == "text"), None) == "done":
                break
            arguments = {}
    return 0


if __name__ == "__main__":
    sys.exit(anyio.run(main, sys.argv[1]))
