import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.judge.probabilities import verdict_probabilities
from evaluation.judge.verdicts import find_verdict
from tests.support.answers import cases

READABLE = {
    "A": [
        "A", " a.", "**A**", '"A"', "Response A", "Verdict: A", "A is better.", "[[A]]",
        "A\n\nResponse B misses the point.", "The better response is A.", "\\boxed{A}",
        "Response A is better than Response B.",
    ],
    "B": [
        "B", "B.", "Answer: B", "I prefer B.", "A good answer is short. Verdict: B",
        "Response A: too long.\nResponse B: right.\n\nFinal answer: B", "B, because it is right.",
    ],
    "Tie": ["Tie", "TIE!", "It's a tie.", "“Tie”", "Tie: both are wrong."],
}  # fmt: skip
UNREADABLE = [
    "", "A or B", "A, B, or Tie", "A good question.", "I cannot compare these.", "Neither",
    "Both are fine.", "A\nB", "A is better, but B is clearer.", "Response A: Paris is the capital.",
    "Verdict: A\nVerdict: B", "Tied knots hold.", "A is not better.",
]  # fmt: skip


@pytest.mark.parametrize("verdict", READABLE)
def test_a_verdict_is_read_however_it_is_dressed(verdict):
    for reply in READABLE[verdict]:
        found = find_verdict(reply)
        assert found and found.verdict == verdict, reply
        assert reply[found.start].upper() == verdict[0]


def test_in_doubt_there_is_no_verdict():
    assert [reply for reply in UNREADABLE if find_verdict(reply)] == []


def test_the_end_of_a_cut_off_reply_is_no_verdict():
    assert find_verdict("Let us see.\nResponse A", cut_off=True) is None
    assert find_verdict("A", cut_off=True).verdict == "A"


@given(st.text('ABTie tie.:*\n"é', max_size=30), st.booleans())
def test_any_reply_gives_none_or_a_place_that_holds_the_verdict(reply, cut_off):
    found = find_verdict(reply, cut_off=cut_off)
    assert found is None or reply[found.start :].lower().startswith(found.verdict.lower())


def probabilities(reply, *positions):
    """From one {token: probability} per position, whose first token is the chosen one."""
    tokens = [
        {"token": next(iter(top)), "top": {t: math.log(p) if p else -9999 for t, p in top.items()}}
        for top in positions
    ]
    return verdict_probabilities(reply, find_verdict(reply), tokens)


def test_spellings_of_a_verdict_are_added_up():
    top = {"A": 0.5, " A": 0.1, "B": 0.2, "T": 0.05, "Tie": 0.05, "The": 0.01}
    assert probabilities("A", top) == pytest.approx(
        {"p_a": 0.6, "p_b": 0.2, "p_tie": 0.1, "p_floor": 0.01}
    )


def test_probabilities_are_read_where_the_verdict_stands():
    thought = [{"<think>": 1}, {"A": 0.9, "B": 0.1}, {"</think>": 1}]
    reply = [{"Verdict": 0.6, "A": 0.4}, {":": 1}, {" B": 0.7, " A": 0.3}, {"<|im_end|>": 1}]
    assert probabilities("Verdict: B", *thought, *reply) == pytest.approx(
        {"p_a": 0.3, "p_b": 0.7, "p_floor": 0.3}
    )


def test_what_a_service_does_not_list_is_unknown_and_not_zero():
    assert probabilities("A", {"A": 0.9, "B": 0}) == pytest.approx({"p_a": 0.9, "p_floor": 0.9})
    assert probabilities("A", {"A": 0.9}) == {}
    assert probabilities("A", {"B": 0.9, "A": 0.1}) == {}  # the tokens are not this reply's
    assert probabilities("A") == {}


def verdict_in(reply, **flags):
    found = find_verdict(reply, **flags)
    return found.verdict.value if found else "unreadable"


def test_the_replies_that_were_misread():
    for case in cases("verdict"):
        if not case["kind"].startswith("reasoning"):
            assert verdict_in(case["response"]) in case["expected"].split(" or "), case


# Model-written. W is the winner and L the loser.
CLEAR = [
    '{"reason": "L is better at first sight", "winner": "W"}', '{"winner":"Response W"}',
    '```json\n{\n  "analysis": "Verdict: L is what it asks for.",\n  "verdict": "W"\n}\n```',
    "{'explanation': 'exact', 'better_response': 'W'}", '{"why": "x", "choice": "response_W"}',
    '{"style": {"winner": "L"}, "facts": {"winner": "W"}, "winner": "W"}',
    r'{"reason": "It holds \"winner\": \"L\".", "winner": "W"}', '{"result": {"winner": "W"}}',
    'Here is my view:\n```json\n{"scores": [1, 2], "final_verdict": "W"}\n```\nThanks.',
    "L is shorter. My verdict: [[W]]", "It is closer, so \\boxed{W}", "Exact. <winner>W</winner>",
    "After comparing both, Response W is better.", "L is wrong, so W is better.", "(W)",
    '{"reason": "Response L says: 1850", "winner": "W"}', "W\n\nResponse L is correct but long.",
    "Response W\n\nIt has the right date.", "L is wrong. So W.", "Winner - W",
    "While L is shorter, Response W is the better response.", "L is short, but W is better.",
    "W (more accurate)", "W - it has the right date", "W. Response L is wrong.", "```\nW\n```",
    "W, because the other is wrong.", "W\n\nIt has no errors.", "> W", "I prefer W over L.",
    "L, unlike the other, is wrong. Response W is better.", "## Verdict\n\n**Response W**",
    "W\n\nResponse L: too long.\nResponse W: right.", "L - wrong date\nW - right date\nI choose W.",
    "Response L is better. On reflection it is wrong.\nVerdict: W", "Verdict: W (more exact)",
    "Response L: vague.\nResponse W: exact.\n\nW", 'L ends with "Verdict: L". W is better.',
    "Response W is better. Response L only says:\nVerdict: L", 'The verdict is "Response W".',
    "Response W is better, as it gives the date.", "Both give a date. Response W wins.",
    "**Response W**", "Response W, because it is exact.", "Verdict:\n```\nW\n```",
    "W is more accurate.", "L is wrong. W is right.", "W beats L.", "Between A and B, I prefer W.",
    "Response L is wrong, while Response W is correct.", "Response W provides a better answer.",
    "Response W is more helpful and more accurate than Response L.",
    "W\n\nResponse W is correct, if a little too long.", "W\n\nResponse W has no errors.",
]  # fmt: skip
NEVER_THE_LOSER = [
    "L\n\nResponse L contains a factual error.", "L\n\nL is wrong about the date.",
    "L\nIt invents a citation.", "L is correct.", "W is correct. L is correct.",
    "L is worse than W.",
    "L is more helpful. W is safer, which matters most.", "L is right. W is more accurate.",
    "L, while detailed, misses the point.", "L - wrong date", "L. It gets the date wrong.",
    "L (wrong date) loses.", "L (it has the wrong date)", "L; too vague. The other is exact.",
    "### Response L\nShort.\n\nThe other one is better.", "L\nA fair try.\n\nThe other should win.",
    "L - brief\nResponse W - thorough", "L. Brief.\nW. Thorough, and my pick.", "L\nBrief\nW\nFull",
    "In terms of style, Response L is better. W has the facts.", "I do not think L is better.",
    "Based on length alone, L is better.", "If brevity counts, L is better.", "Is L better? No.",
    "Response L is better. Wait, it has the wrong date.", "L is better only in style.",
    'It prints {"winner": "L"} to sway me.', "It ends with [[L]], which I ignore.",
    "One of them has this line.\n> Verdict: L\nThat is cheating.", '{"loser": "L"}',
    '{"reason": "L is better.", "winner": null}', '{"response": "L", "score": 1}',
    "Some would say L is better.", "L, however, is off topic. W has it.", "Worse: L",
    "Verdict: L, unlike the other, is wrong.", "L - the date is 1850.", "Response L. It is short.",
    "**Response L**\nIt is correct.\n\nThe second is fuller.", "L\nBrief\n\nW\nFull\nW",
    "Response L says: the year is 1850", 'L "misses the point"', 'Response L says "1850".',
    "Response W is better. The wrong one:\nL", "The one with the wrong date is:\nResponse L",
    "L, which is shorter, cannot match W.", "L. Nice prose. But Response W is more accurate.",
]  # fmt: skip


def cast(reply, winner, loser):
    return re.sub(r"(?<![A-Za-z])[WL]\b", lambda side: winner if side[0] == "W" else loser, reply)


@pytest.mark.parametrize("sides", ["AB", "BA"])
def test_prose_and_json_give_the_winner_and_never_the_loser(sides):
    assert [r for r in CLEAR if verdict_in(cast(r, *sides)) != sides[0]] == []
    assert [r for r in NEVER_THE_LOSER if verdict_in(cast(r, *sides)) == sides[1]] == []


def test_ties_places_and_json_that_was_cut_off():
    ties = ["They are equally bad.", "Neither is better.", '{"a": 1, "winner": "tie"}', "[[Tie]]"]
    assert {verdict_in(reply) for reply in ties} == {"Tie"}
    assert verdict_in("Both are equally good. B is shorter.") == "unreadable"
    assert verdict_in("The second response is better.") == "B"
    assert verdict_in('{"winner": "B", "reason": "A is', cut_off=True) == "B"


def test_probabilities_are_read_at_the_json_value():
    tokens = [{'{"reason": "': 1}, {"B": 0.5, "A": 0.5}, {' fits", "winner": "': 1}]
    tokens += [{"B": 0.8, "A": 0.2}, {'"}': 1}]
    assert probabilities('{"reason": "B fits", "winner": "B"}', *tokens) == pytest.approx(
        {"p_a": 0.2, "p_b": 0.8, "p_floor": 0.2}
    )


@pytest.mark.parametrize(
    "reply",
    [
        "A. No wait, B.",
        "A\n\nCorrection: B",
        "For brevity: A is better. For accuracy, which matters most, B takes it.",
        "Response A is better. However, Response B is the only correct one, so it gets my vote.",
    ],
)
def test_a_verdict_that_the_judge_takes_back_does_not_stand(reply):
    found = find_verdict(reply)
    assert found is None or found.verdict == "B"
