"""A shop's support bot, in OpenAI's chat format."""

import json


def tool(name, **properties):
    schema = {"type": "object", "properties": {k: {"type": v} for k, v in properties.items()}}
    return {"type": "function", "function": {"name": name, "parameters": schema}}


def call(name, id="call_1", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"id": id, "type": "function", "function": function}


def turn(role, content, **rest):
    return {"role": role, "content": content, **rest}


def jsonl(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


TOOLS = [tool("lookup_order", order_id="string", full="boolean"), tool("delete_account")]
ASKS = [turn("system", "You help customers."), turn("user", "Where is A17?")]
CALLS = turn("assistant", None, tool_calls=[call("lookup_order", order_id="A17")])
HISTORY = [*ASKS, CALLS, turn("tool", "Sent on Monday.", tool_call_id="call_1")]
LINE = '[tool call] lookup_order {"order_id": "A17"}'
