"""Runs `fast-agent go` against the kit, which also plays the agent's model. Usage: client.py PROVIDER.MODEL

PROVIDER is anthropic, openai, responses or google.
"""

import json
import os
import sys
from contextlib import chdir
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

MODE = {"2025-11-25": "legacy", "2026-07-28": "modern"}.get(os.environ["MCP_CONFORMANCE_PROTOCOL_VERSION"])
CONTEXT = json.loads(os.environ["MCP_CONFORMANCE_CONTEXT"])


def main(model):
    # With sampling on, it always declares {"sampling": {"tools": {}}}.
    if MODE is None or CONTEXT["capabilities"] not in ({}, {"sampling": {}}, {"sampling": {"tools": {}}}):
        return 77

    package = distribution("fast-agent-mcp")
    if "url" in CONTEXT:
        server = {"transport": "http", "url": CONTEXT["url"], "auth": {"oauth": False}}
    else:
        server = {"transport": "stdio", "command": CONTEXT["command"][0], "args": CONTEXT["command"][1:]}
    server |= {"protocol_mode": MODE, "implementation": {"name": "fast-agent", "version": package.version}}
    config = {
        "mcp": {"servers": {"kit": server}, "client": {"auto_sampling": "sampling" in CONTEXT["capabilities"]}},
        "anthropic": {"base_url": os.environ["ANTHROPIC_BASE_URL"]},
        "google": {"base_url": os.environ["GOOGLE_GEMINI_BASE_URL"]},
        "openai": {"base_url": os.environ["OPENAI_BASE_URL"]},
        # Without base_url, this provider ignores the variable and aims at OpenAI itself.
        "responses": {"base_url": os.environ["OPENAI_BASE_URL"], "transport": "sse"},
        "llm_retries": 0,
        "otel": {"enabled": False},
        "logger": {"type": "none"},
    }
    # In an empty folder it finds none of the user's settings, secrets or instructions.
    with TemporaryDirectory() as folder, chdir(folder):
        Path("config.yaml").write_text(json.dumps(config))
        sys.argv = ["fast-agent", "--no-update-check", "go", "-c", "config.yaml", "--no-home", "--no-shell", "--quiet"]
        sys.argv += ["--servers", "kit", "--model", model, "--message", "go"]
        return package.entry_points["fast-agent"].load()()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
