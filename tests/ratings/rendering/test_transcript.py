import re

from evaluation.conversations.tool_calls import ToolCall, answer_text
from evaluation.conversations.turns import Transcript
from ratings.rendering.transcript import answer_html, calls_html, prompt_html
from tests.support.conversations import LINE, call, turn

TAG = "<img src=x>"


def test_markup_stays_text_in_every_part():
    calls = [call(TAG, **{TAG: TAG, "more": [TAG]}), {"name": "a", "arguments": TAG}]
    history = [
        turn("system", TAG * 99),
        turn("assistant", TAG, tool_calls=calls),
        turn("tool", TAG, tool_call_id="call_1"),
    ]
    tools = [{"function": {"name": TAG, "description": TAG, "parameters": {"title": TAG}}}]
    html = prompt_html(Transcript.of("", history, tools))
    assert "<img" not in html
    assert html.count("&lt;img") == 99 + 6 + 2 + 4  # system, assistant, result, tools


def test_a_text_is_told_from_a_number():
    html = answer_html(answer_text("", [call("f", a="17", b=17)]))
    assert re.findall("<dd[^>]*>(.*?)</dd>", html) == ["&quot;17&quot;", "17"]


def test_words_that_only_look_like_a_call_are_not_laid_out_as_one():
    assert 'class="call"' not in answer_html(answer_text(LINE, []))


def test_only_what_the_other_answer_lacks_is_marked():
    before = [ToolCall("find", {"id": 1}), ToolCall("find", {"id": 2, "all": True})]
    after = [ToolCall("find", {"id": 3, "all": True}), before[0], ToolCall("delete", {})]
    assert re.findall("<ins>(.*?)</ins>", calls_html(after, before)) == ["3", "delete"]
    assert re.findall("<del>(.*?)</del>", calls_html(before, after, "del")) == ["2"]
    assert "<ins>" not in calls_html(after)
