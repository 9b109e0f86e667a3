import random

import pytest

from evaluation.conversations.tool_calls import ToolCall, answer_text, split_answer
from tests.support.conversations import LINE, call


def test_the_id_and_the_order_of_keys_do_not_show():
    one, other = call("f", "x", a=1, b="é"), call("f", "y", b="é", a=1)
    expected = 'So.\n\n[tool call] f {"a": 1, "b": "é"}'
    assert answer_text("So.", [one]) == answer_text("So.", [other]) == expected


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("", {}),
        (None, {}),
        ({"a": 1}, {"a": 1}),
        *((t, t) for t in ('{"a":\n', "[1]", '{"a": NaN}')),
    ],
)
def test_arguments_that_are_no_object_stay_text(given, read):
    text = answer_text("", [{"function": {"name": "f", "arguments": given}}])
    assert split_answer(text) == ("", [("f", read)])


def test_an_answer_splits_into_what_it_was_made_of():
    draw = random.Random(0)
    pieces = ["a", "\n", " ", LINE, '"', "{", "\\", "\u2028"]
    for _ in range(500):
        content = "".join(draw.choices(pieces, k=draw.randrange(6)))
        calls = [call("f", x=content) for _ in range(draw.randrange(3))]
        answer = split_answer(answer_text(content, calls))
        assert answer.calls == [ToolCall("f", {"x": content})] * len(calls)
        assert answer.content.replace("\\", "").strip() == content.replace("\\", "").strip()
