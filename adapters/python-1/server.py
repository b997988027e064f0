"""Sampling conformance server for version 1 of the Python SDK. Usage: server.py [PORT]"""

import sys
from typing import Any

from mcp import types
from mcp.server.fastmcp import Context, FastMCP

server = FastMCP("python-1")  # Its version defaults to that of the SDK.


@server.tool(structured_output=False)
async def conformance_sample(params: dict[str, Any], ctx: Context) -> str:
    """Ask the client to sample with these params."""
    request = types.CreateMessageRequestParams.model_validate(params)
    result = await ctx.session.create_message(
        request.messages,
        max_tokens=request.maxTokens,
        system_prompt=request.systemPrompt,
        include_context=request.includeContext,
        temperature=request.temperature,
        stop_sequences=request.stopSequences,
        metadata=request.metadata,
        model_preferences=request.modelPreferences,
        tools=request.tools,
        tool_choice=request.toolChoice,
        related_request_id=ctx.request_id,
    )
    return result.model_dump_json(by_alias=True, exclude_none=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        server.settings.port = int(sys.argv[1])
        server.run("streamable-http")
    else:
        server.run()
