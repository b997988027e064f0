"""Files of a chosen size for the benchmarks. Each function returns the path."""

import json

from measure import SCRATCH

from mcp_sampling.cases import shorthand
from mcp_sampling.protocol.messages import SAMPLE, request, response


def conversation(length):
    turns = (
        [{"assistant": [{"use": f"a{n}"}, {"use": f"b{n}"}]}, {"user": [{"res": f"a{n}"}, {"res": f"b{n}"}]}]
        for n in range(length // 2)
    )
    messages = [{"user": "Hello"}, *(message for turn in turns for message in turn)]
    return {"messages": [shorthand.message(each) for each in messages], "maxTokens": 100, "tools": [shorthand.LOOKUP]}


def log_of(exchanges, messages=5, indent=None):
    path, params = SCRATCH / f"{exchanges}-{messages}-{indent}.log", conversation(messages)
    result = {"result": {"role": "assistant", "content": shorthand.block("Hello"), "model": "m"}}
    with path.open("w") as log:
        for number in range(exchanges):
            for message in (request(number, SAMPLE, params), response(number, result)):
                print(json.dumps(message, indent=indent), file=log)
    return path


def folder_of_cases(count):
    """Every other one has a fault, which the TypeScript client lets through."""
    (folder := SCRATCH / f"cases-{count}").mkdir(exist_ok=True)
    orphan = {"breaks": "flow.no-orphan", "messages": [{"user": {"res": "nothing"}}]}
    cases = [{"name": f"case-{n}", "capabilities": "tools"} | (orphan if n % 2 else {}) for n in range(count)]
    (folder / "own.yaml").write_text("".join(f"- {json.dumps(case)}\n" for case in cases))
    return folder
