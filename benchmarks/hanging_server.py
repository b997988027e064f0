"""The embedded server, but a call never ends once its sampling request has been denied."""

import sys

import anyio

from mcp_sampling.protocol.messages import DENIED
from mcp_sampling.protocol.values import dig
from mcp_sampling.reference import server, serving


class Hanging(server.Connection):
    async def request(self, method, params, channel):
        answer = await super().request(method, params, channel)
        if dig(answer, "error", "code") == DENIED:
            await anyio.sleep_forever()
        return answer


sys.exit(serving.main(None, Hanging))
