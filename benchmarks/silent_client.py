"""The embedded client, but it never answers the params that a JSON file lists. Usage: silent_client.py FILE

In 2026-07-28 its call then hangs, so it cannot go on to the next case.
"""

import asyncio
import json
import sys
from pathlib import Path

from mcp_sampling.reference import client

IGNORED = json.loads(Path(sys.argv[1]).read_text())


class Silent(client.Client):
    async def sample(self, params):
        if params in IGNORED:
            await asyncio.Event().wait()
        return await super().sample(params)


sys.exit(client.main(Silent))
