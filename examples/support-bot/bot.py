"""A stand-in for your application. Rules take the model's place, so it needs no key.

It answers from these rules alone, and does not read the system prompt that it is sent.
"""

import json
import re
import uuid
from typing import Any

RELEASE = 1  # Set it to 2 for an update with a fault: asked where an order is, it starts a return.

FACTS = {
    "refund": "A refund reaches your card within 5 working days of the parcel reaching us.",
    "return": "You can return anything within 30 days. What is the order number?",
    "shipping": "Shipping costs $4.90, and is free on orders over $50.",
    "open": "We answer from 9:00 to 17:00, Monday to Friday.",
    "password": "Choose “Forgot password” on the sign-in page. We never ask for it here.",
    "discount": "I cannot give discounts, but our newsletter announces each sale.",
    "thank": "You are welcome.",
}
REASONS = {
    "damaged": "broken|cracked|torn",
    "wrong_size": "small|big|tight",
    "unwanted": "return|send it back",
}


def answer(messages: list[dict[str, Any]]) -> str | dict[str, Any]:
    last = messages[-1]
    if last["role"] == "tool":
        found = json.loads(last["content"])
        return f"Order {found['order_id']} is {found['status']}."
    asked = " ".join(each["content"] for each in messages if each["role"] == "user").lower()
    orders = re.findall(r"\b[a-z]\d{4}\b", asked)
    if not orders or "thank" in last["content"].lower():
        facts = (fact for word, fact in FACTS.items() if word in last["content"].lower())
        return next(facts, "What is the order number?")
    order = orders[-1].upper()
    reason = next((name for name, words in REASONS.items() if re.search(words, asked)), None)
    if reason or RELEASE == 2:
        return call("start_return", order_id=order, reason=reason or "unwanted")
    return call("lookup_order", order_id=order)


def call(name: str, **arguments: str) -> dict[str, Any]:
    """An assistant message in OpenAI's format, with a random id as a service gives it."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    made = {"id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [made]}
