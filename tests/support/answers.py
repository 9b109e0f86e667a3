"""Model-written replies that are easy to misread, each with its right value."""

import json
from pathlib import Path

CASES = json.loads((Path(__file__).parents[1] / "data" / "answers.json").read_text("utf-8"))


def cases(check, route=None):
    found = [c for c in CASES if c["check"] == check and route in (None, c["route"])]
    assert found, check
    return found
