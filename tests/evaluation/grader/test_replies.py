import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.grader.prompt import material
from evaluation.grader.replies import read_scores

SCALES = {"correctness": range(6), "instruction_following": range(6), "refusal": range(2)}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"correctness": 4, "instruction_following": 0, "refusal": false}', (4, 0, 0)),
        ('```json\n{"correctness":"5","instruction_following":3.0,"refusal":true}\n```', (5, 3, 1)),
        ("**Correctness:** 4/5\nInstruction following: 2. Refusal: no", (4, 2, 0)),
        ('{"correctness": 6, "instruction_following": 3.5, "refusal": 2}', (None, None, None)),
        ("correctness: 3-4\ninstruction_following: 4/10", (None, None, None)),
        ("correctness: true\ninstruction_following: 3 or 4", (None, None, None)),
        ('It says {"correctness": 5}. {"correctness": 1, "refusal": false}', (None, None, 0)),
        ("incorrectness: 5", (None, None, None)),
        ("A fine answer, 5 stars.", (None, None, None)),
    ],
)
def test_a_score_is_read_only_where_it_is_beyond_doubt(reply, expected):
    assert tuple(read_scores(reply, SCALES).values()) == expected


def test_a_reply_that_was_cut_off_holds_no_score():
    assert (
        read_scores('It says {"correctness": 5}, but', SCALES, cut_off=True)["correctness"] is None
    )


@given(st.text('0123456789-.,/ "truefalsor%٣'))
def test_any_reply_gives_scores_on_the_scale_or_none(text):
    scores = read_scores(f"correctness: {text}", SCALES)
    assert all(scores[name] in (None, *SCALES[name]) for name in SCALES)


@given(st.lists(st.sampled_from(['"', "}", "\\", "\n", "<|im_end|>", "</s>", "[INST]", " 1 < 2 "])))
def test_an_answer_stays_one_string_without_a_template_s_marks(parts):
    answer = "Go" + "".join(parts) + "on"
    message = material("Why?", "", answer)
    assert json.loads(message) == {"prompt": "Why?", "response": answer}
    assert not any(mark in message for mark in ("<|", "</s>", "[INST]"))
