"""Pydantic AI's MCPToolset, with a sampling model on OpenAI's Responses API."""

import json
import os
import sys
from importlib.metadata import version

import anyio
from fastmcp.client.transports import StdioTransport
from mcp import types
from openai import AsyncOpenAI
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider

MODE = {"2025-11-25": "legacy", "2026-07-28": "auto"}.get(os.environ["MCP_CONFORMANCE_PROTOCOL_VERSION"])
CONTEXT = json.loads(os.environ["MCP_CONFORMANCE_CONTEXT"])

os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1", DO_NOT_TRACK="1")


async def main():
    # With a sampling model it always declares {"sampling": {}}.
    if MODE is None or CONTEXT["capabilities"] not in ({}, {"sampling": {}}, {"sampling": {"tools": {}}}):
        return 77

    provider = OpenAIProvider(openai_client=AsyncOpenAI(base_url=os.environ["OPENAI_BASE_URL"], max_retries=0))
    toolset = MCPToolset(
        CONTEXT.get("url") or StdioTransport(CONTEXT["command"][0], CONTEXT["command"][1:], keep_alive=False),
        sampling_model=OpenAIResponsesModel("gpt-4o-mini", provider=provider) if CONTEXT["capabilities"] else None,
        client_info=types.Implementation(name="pydantic-ai", version=version("pydantic-ai-slim")),
        init_timeout=30,  # The default of 5 s is short for a busy machine.
    )
    toolset.client.mode = MODE
    async with toolset:
        arguments = {}
        for _ in range(CONTEXT["maxCalls"]):
            try:
                result = await toolset.direct_call_tool("next", arguments)
            except Exception as error:
                arguments = {"error": str(error) or repr(error)}
                continue
            if (result[:1] if isinstance(result, list) else [result]) == ["done"]:
                break
            arguments = {}
    return 0


if __name__ == "__main__":
    sys.exit(anyio.run(main))
