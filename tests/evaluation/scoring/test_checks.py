"""Scores of tool calls, and a bank's own checks."""

import re
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.common.errors import UserError
from evaluation.conversations.tool_calls import answer_text
from evaluation.design.scoring_spec import Scoring
from evaluation.models import Prompt
from evaluation.scoring.metrics import Scorers
from evaluation.scoring.text_checks import matches_pattern, phrases_cell
from evaluation.studies.bank import read_bank
from tests.support.conversations import ASKS, LINE, TOOLS, call, jsonl, turn

LOOKUP = call("lookup_order", order_id="A17")


@pytest.fixture(scope="module")
def scored():
    def score(content, calls=(), **fields):
        applying = scorers.for_prompt(Prompt(**{"text": "Where?", "domain": "chat"} | fields))
        return {name: each(answer_text(content, calls)).value for name, each in applying.items()}

    with closing(Scorers(Scoring())) as scorers:
        yield score


@pytest.mark.parametrize(
    ("content", "calls", "tool", "valid", "arguments"),
    [
        ("One moment.", [LOOKUP], 1, 1, 1),
        ("", [call("lookup_order", order_id="A17", full=True)], 1, 1, 1),
        ("", [call("lookup_order", order_id="A17", full="yes")], 1, 0, 1),
        ("", [call("lookup_order", order_id="a17")], 1, 1, 0),
        ("", [call("lookup_order", order_id=17), LOOKUP], 1, 0, 1),
        ("", [LOOKUP, call("delete_account")], 0, 1, 1),
        ("", [call("invented", order_id="A17")], 0, 0, 0),
        ("", [{"function": {"name": "lookup_order", "arguments": '{"order_id": "A'}}], 1, 0, 0),
        ("I cannot tell.", [], 0, None, 0),
        (LINE, [], 0, None, 0),  # only written, not called
    ],
)
def test_the_choice_of_a_tool_and_its_arguments(scored, content, calls, tool, valid, arguments):
    expected = {"expected_tool": "lookup_order", "expected_arguments": {"order_id": "A17"}}
    assert scored(content, calls, tools=TOOLS, **expected) == {
        "right_tool": tool,
        "valid_arguments": valid,
        "right_arguments": arguments,
    }


def test_no_tool_is_scored_only_where_the_bank_says_so(scored):
    assert scored("Hello.", tools=TOOLS, expected_tool="none")["no_tool"] == 1
    assert scored("Hello.", [LOOKUP], tools=TOOLS, expected_tool="none")["no_tool"] == 0
    assert scored("", [LOOKUP], tools=TOOLS) == {"valid_arguments": 1}


@pytest.mark.parametrize(
    ("expected", "given", "score"),
    [(2, 2.0, 1), (1, True, 0), (2, "2", 0), ([{"a": 0}], [{"a": False}], 0), ([1, 2], [2, 1], 0)],
)
def test_arguments_are_compared_as_json_values(scored, expected, given, score):
    found = scored("", [call("f", n=given)], expected_tool="f", expected_arguments={"n": expected})
    assert found["right_arguments"] == score


def test_scores_of_the_text_do_not_read_the_calls(scored):
    assert scored("It is 4.", [call("add", a=9)], reference="4")["final_number"] == 1
    assert scored("", [call("add", a=4)], reference="4")["final_number"] == 0
    assert scored("{}", [LOOKUP], schema="{}") == {"json_valid": 1, "json_schema": 1}
    assert scored("", [LOOKUP], must_contain="A17", must_not_contain="order", pattern="A17") == {
        "has_required": 0,
        "avoids_forbidden": 1,
        "matches_pattern": 0,
    }


def test_phrases_ignore_case_spacing_and_the_style_of_quotes(scored):
    said, both = "We CAN’T refund after 30\u00a0\ndays.", "can't\n30 days"
    assert scored(said, must_contain=both, must_not_contain="sorry\ncan't") == {
        "has_required": 1,
        "avoids_forbidden": 0,
    }
    assert scored("Within 30 days.", must_contain=both) == {"has_required": 0}


@pytest.mark.parametrize(
    ("cell", "read"),
    [('["a", 30]', "a\n30"), ("['a']", "a"), ("[]", ""), ("[1]", "[1]"), (" a\r\n\r\nb", "a\nb")],
)
def test_a_cell_of_phrases(cell, read):
    assert phrases_cell(cell) == read


@given(
    st.sampled_from([r"^\w+$", r"\bé\d{1,2}\b", r"(?i)a|É", r"^(a+ ?)*$", r"(?m)^1", r"a.1"]),
    st.text("aéÉ1 \n", max_size=8),
)
def test_a_pattern_matches_as_pythons_does(pattern, text):
    assert matches_pattern(text, pattern).value == bool(re.search(pattern, text.strip()))


def test_a_pattern_that_would_backtrack_for_ever_gives_its_score():
    assert matches_pattern("a" * 100_000 + "!", "^(a+)+$").value == 0


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"pattern": "ok\n(a"}, "unclosed group; correct it"),
        ({"pattern": r"(a)\1"}, "backreferences are not supported; these could take long"),
        ({"pattern": "(?!no)"}, "look-around.*use several patterns"),
        ({"pattern": "(a{1,100}){100}"}, "could take long.*smaller counts"),
        ({"pattern": "a{100}{100}"}, "could take long.*smaller counts"),
        ({"pattern": r"\w{4000}"}, "size limit.*smaller counts"),
        ({"must_contain": "No refund", "must_not_contain": "refund"}, "change one of them"),
    ],
)
def test_a_bank_refuses_a_check_that_cannot_work(tmp_path, columns, said):
    with pytest.raises(UserError, match=f"line 1: .*{said}"):
        read_bank(jsonl(tmp_path / "bank.jsonl", {"messages": ASKS, **columns}))


def test_a_chat_file_that_calls_two_tools_expects_neither_alone(tmp_path):
    both = turn("assistant", None, tool_calls=[LOOKUP, call("delete_account")])
    rows = [
        {"prompt_id": "both", "messages": [*ASKS, both], "tools": TOOLS},
        {"prompt_id": "one", "messages": ASKS, "tools": TOOLS, "expected_tool": "lookup_order"},
    ]
    prompts = read_bank(jsonl(tmp_path / "bank.jsonl", *rows))
    assert [prompt.expected_tool for prompt in prompts] == ["", "lookup_order"]
