"""Model-written replies to closed questions, and the published ones of Chen, Zaharia and Zou."""

from pathlib import Path

import pandas as pd
import pytest

from evaluation.scoring.choices import choices_for
from evaluation.scoring.short_answer import short_answer
from tests.support.answers import cases

PUBLISHED = Path(__file__).parents[4] / "shared/public/llmdrift/responses.csv"
PRIME = "Is 97 a prime number?"
FRUIT = "Which fruit? A. apple B. pear C. plum D. pear tart"
TOPIC = "Label it as sports, politics or science: The match was close."
SETTLED = [
    (PRIME, "yes", "no", [
        "Yes", "**YES.**", "[Yes]", r"\boxed{\text{Yes}}", '{"answer": true, "confidence": 1}',
        "Yes, it has no divisors.", "Yes it is", "No number divides it, so yes.", "True",
        "Is it even? No.\nDoes 3 divide it? No.\nAnswer: yes", "97 is a prime number.",
        "[No]\nLet me check. Nothing divides it. The answer is [Yes].", "<answer>yes</answer>",
        'I must say "[Yes]" or "[No]".\nNothing divides it.\n\n[Yes]', "It is prime.",
        "Yes.\nIs it even? No.", "Since nothing divides it, 97 is prime.", "Verdict: yes",
    ]),
    (PRIME, "False", "True", ["No, it is not.", "97 isn't prime.", "no", "It is not."]),
    (FRUIT, "B", "A", [
        "b", "(B)", "B) pear", "A pear.", "Option B is correct.", "It is B, not A.", "答案是B",
        "A is wrong. B is right.", "**Answer:** B\n\nA is red.",
    ]),
    (FRUIT, "plum", "pear", ["C", "The plum."]),
    (TOPIC, "sports", "science", ["Sports.", "It is about sports, not science.", "Label: SPORTS"]),
    ("Classify the review.", "positive", "negative", ["The tone is positive.", "Positive 😊"]),
    ("Is it spam or not spam?", "not spam", "spam", ["Not spam.", "This is not spam."]),
    ("Which is larger, Mars or Venus?", "Venus", "Mars", ["Venus is larger."]),
]  # fmt: skip


def value(question, reference, answer):
    return short_answer(answer, choices_for(question, reference), question).value


@pytest.mark.parametrize("row", [(*row[:3], answer) for row in SETTLED for answer in row[3]])
def test_the_answer_that_a_reply_settles_on(row):
    question, right, wrong, answer = row
    assert (value(question, right, answer), value(question, wrong, answer)) == (1, 0)


@pytest.mark.parametrize("case", cases("choice_stated"))
def test_a_stated_option(case):
    assert value(case["prompt"], case["reference"], case["response"]) == 1


@pytest.mark.parametrize("reference", ["yes", "no"])
@pytest.mark.parametrize(
    "answer",
    ["", "Yes or no.", "Yes and no.", "Answer: yes/no", "I can't say yes.", "No idea.",
     "Maybe yes, maybe no.", "Let us check whether 97 is a prime number", "Yesterday, nobody."],
)  # fmt: skip
def test_a_hedge_or_no_answer_scores_nothing(answer, reference):
    assert value(PRIME, reference, answer) == 0


@pytest.mark.parametrize("answer", ["A or B", "Either A or B.", "Not A.", "Answer: A, B, C", "A/B"])
def test_naming_the_right_letter_is_not_enough(answer):
    assert value(FRUIT, "A", answer) == 0


@pytest.mark.parametrize(
    ("question", "reference", "plain", "reworded"),
    [
        ("Which vitamin prevents scurvy?", "C", "Vitamin C.", "Ascorbic acid."),
        ("What charge has a proton?", "positive", "A positive one.", "+1"),
        ("Is 91 a prime number?", "no", "91 is not prime.", "91 is composite."),
    ],
)
def test_a_right_answer_in_other_words_is_not_marked_wrong(question, reference, plain, reworded):
    assert [value(question, reference, each) for each in (plain, reworded, "")] == [1, None, 0]


def test_a_reply_that_names_two_labels_and_marks_neither_gets_no_score():
    assert value("Which is larger, Mars or Venus?", "Venus", "Mars is smaller than Venus.") is None


@pytest.mark.parametrize(
    ("question", "reference"),
    [
        ("What is the capital of France?", "Paris"),
        ("What is the formula of nitric oxide?", "NO"),
        ("Who wrote Emma, or is thought to have?", "Jane Austen"),
        ("Is it 3 or 4?", "4"),
    ],
)
def test_an_open_question_has_no_such_score(question, reference):
    assert choices_for(question, reference) is None


@pytest.mark.skipif(not PUBLISHED.exists(), reason="needs ../shared/public/llmdrift")
def test_the_published_accuracy_on_primes():
    rows = pd.read_csv(PUBLISHED).query("domain == 'prime'")
    rows["value"] = list(map(value, rows["prompt"], rows["reference"], rows["response"]))
    percent = 100 * rows.groupby(["model", "week"])["value"].mean()
    assert list(percent["gpt-4"]) == pytest.approx([84.5, 54.5], abs=2)
    assert list(percent["gpt-3.5-turbo"]) == pytest.approx([49.5, 76.0], abs=4)


@pytest.mark.parametrize(
    "answer",
    [
        "No, wait, that's wrong. Yes.",
        "No.\n\nCorrection: yes, nothing divides it.",
        "No, I think. But nothing divides it, so 97 is a prime number.",
        "97 is a prime number with no other divisors.",
        "You might think no, but yes.",
        "Divisible by 2? No\nBy 3? No\nFinal: Yes",
        "Yep.",
    ],
)
def test_the_last_word_on_the_question_counts(answer):
    scores = [short_answer(answer, choices_for(PRIME, each), PRIME).value for each in ("yes", "no")]
    assert scores == [1, 0]


@pytest.mark.parametrize(
    "answer", ["Nope.", "Absolutely not.", "[No]\nNothing divides it. So 97 is a prime number."]
)
def test_other_ways_to_say_no(answer):
    assert short_answer(answer, choices_for(PRIME, "no"), PRIME).value == 1


def test_a_qualified_yes_is_a_yes():
    question, answer = "Can penguins swim?", "Yes, but penguins cannot swim backwards."
    assert short_answer(answer, choices_for(question, "yes"), question).value == 1


def test_a_label_that_is_conceded_is_not_the_answer():
    answer = "Although it mentions sports, the topic is science."
    assert short_answer(answer, choices_for(TOPIC, "science"), TOPIC).value == 1


@pytest.mark.parametrize("answer", ["Anything but sports.", "Sports: 0.1\nScience: 0.9"])
def test_a_label_that_is_only_named_does_not_score(answer):
    assert not short_answer(answer, choices_for(TOPIC, "sports"), TOPIC).value
