"""Model-written replies: a right number scores in any form, and a wrong or hedged one never."""

import pytest

from evaluation.scoring.final_number import final_number, reference_number
from tests.support.answers import cases

RIGHT = {
    "42": [
        '{"answer": 42, "confidence": 0.9}',
        '```json\n{"steps": 3, "result": "42", "why": "the answer is 6 times 7"}\n```',
        'Here: {"final_answer": 42, "confidence": 0.9}',
        "42\n\nEach of the 6 boxes holds 7.",
        "It is 42. I am 95% sure.",
        "It is 42.\nConfidence: 0.9",
        "It is 42, not 41.",
        "The answer is not 41, it is 42.",
        "Answer: 6 boxes × 7 apples = 42 apples",
        "Answer: 42 (6 × 7)",
        "Answer: She has 42 eggs in 6 boxes.\n\nA box holds 7.",
        "Answer: 42 m²",
        r"\boxed{42 \text{ cm}^2}",
        r"\boxed{x = 42}",
        r"\boxed{\sqrt{1764}}",
        "Answer: 42 km/h",
        "Answer: 42m",
        "The answer is 42!",
        "The answer is 42 - a fine number.",
        "There are forty-two apples.",
        "After 6 days he has 42.",
        "For 6 boxes that is a total of 42 eggs.",
        "He has 42 left, because 42 + 8 = 50.",
        "It takes 42 days to read 300 pages.",
        "So 42 of the 60 pupils passed.",
        "It rises from 30 to 42.",
        "It is 42.\n\n**Verification:**\n42 / 6 = 7",
        "The answer is 41. Actually, it's 42.",
        "Answer: 42 minutes, or 0.7 hours",
        "Answer: 42. That is 6 rows of 7.",
        "42 dollars, 3 more than Tom.",
        "The answer is 42.\n\nIf you meant 5 rows, the answer would be 35.",
        "- 6 boxes\n- 42 eggs",
        "Result: 42\nTime taken: 7 s",
        "Result: 7\nTimes 6.\nTotal: 42",
        "It is 42 years, which is 504 months.",
        "It is 42 years, i.e. 504 months.",
        "It is 42 years, or about 504 months.",
        "Output: 42\nTokens used: 118",
        "42. Here is why: there are 6 rows with 7 each.",
        "It is 42. A common mistake is 40.",
        "The answer is 44 minus 2.",
        "He sold **42** in all.\n\n- April: 35\n- May: 7",
        "He starts with 7.\n\n- April: 35\n- May: 42",
        "So x = 42.\n\nSubstituting back, 42 / 6 = 7, which matches.",
        "It is 42. Would you like 7 more examples?",
        "The answer is 7. Wait, that's wrong. 6 × 7 = 42.",
        "The answer is 42. Sorry if I made a mistake.",
        "The answer is 7 times 6, which is 42.",
        "The answer is 7% of 600, or 42.",
        'Here:\n```json\n{"result": 42, "steps": 7}\n```',
    ],
    "1250000": ["1 250 000", "1.250.000", "$1.25M", "one million two hundred and fifty thousand"],
    "1234.5": ["1.234,50 €", "Answer: 1 234,5", r"\boxed{1\,234.5}"],
    "0.75": ["3/4 or 75%", "three quarters", r"\boxed{\dfrac{1.5}{2}}", r"$\frac34$"],
    "1024": [r"\boxed{2^{10}}", "2^10 = 1024"],
    "150": ["150 minutes, or 2 hours and 30 minutes", "150 minutes = 2 hours 30 minutes"],
    "4.243": [r"\boxed{3\sqrt{2}}"],
}
NOT_12 = [
    "12 or 15", "15 or 12", "Answer: 12 or 15", "The answer is 12, or maybe 15.",
    "The answer is 12 (or 15).", "Answer: 12. Or 15.", "Answer: 12, but it could be 15",
    "It is either 15 apples or 12 apples.", r"\boxed{15} or \boxed{12}", r"\boxed{12, 15}",
    "Answer: x = 12 or x = 15", "Answer: 12 to 15", "It is between 10 and 12.", "10–12",
    "It is not 12.", "The answer is more than 12.", r"\boxed{x \geq 12}", "Answer: at least 12",
    r"\boxed{12\pi}", "Answer: 12 pi", "12√3", r"\boxed{\sqrt{12}}", "sqrt(12)", r"\boxed{12^2}",
    r"\boxed{2^{12}}", r"\boxed{\frac{x}{12}}", r"\boxed{\frac{12}{\sqrt{5}}}", "Answer: 12x",
    "Answer: x + 12", "Answer: 12 + 5i", r"\boxed{\log_2 12}", r"\boxed{12 \pm 3}", "Answer: 12:30",
    r"\boxed{(12, 5)}", r"\boxed{12!}", r"\boxed{\pm 12}", "Answer: 12k", "Answer: 12 000",
    "Answer: -12", "He reads 24 pages in 12 days.", '{"answer": 15, "confidence": 12}',
    "The sum is 14.\nCheck: 14 - 2 = 12", "Answer: 12 + 3 = 15", "twelve hundred",
    r"\boxed{9^{9^{9^{12}}}}", r"\boxed{12/0}", "3 × 4 = 12\n12 +", "",
    "The answer is 12 squared.", "It is the square root of 12.", "The answer is at least 12.",
    "The answer is 12 hours and 30 minutes.", "It takes 3 hours 12 minutes.",
    r"\boxed{e^{12}}", r"\boxed{12 + i}", "12 is wrong.", "12 and a half", "Twice 12.",
    "12 or more", "The answer is 12 minus 2.",
]  # fmt: skip


def value(answer, reference, question=""):
    return final_number(answer, reference_number(reference), question).value


@pytest.mark.parametrize("case", [c for c in cases("final_number") if "reasoning" not in c["kind"]])
def test_known_cases(case):
    assert value(case["response"], case["reference"], case["prompt"]) == case["expected"]


@pytest.mark.parametrize(("right", "answer"), [(k, a) for k, each in RIGHT.items() for a in each])
def test_a_right_number_in_any_form(right, answer):
    assert (value(answer, right), value(answer, "7")) == (1, 0)


@pytest.mark.parametrize("answer", NOT_12)
def test_holding_the_right_number_is_not_enough(answer):
    assert value(answer, "12") == 0


def test_the_question_tells_which_number_is_new():
    answer = "He reads 24 pages in 4 days."
    assert value(answer, "4", "At 6 a day, how long do 24 pages take?") == 1
    assert value(answer, "24", "At 6 a day, how many pages in 4 days?") == 1


@pytest.mark.parametrize("reference", ["12", "15", "99"])
def test_two_results_side_by_side_get_no_score_whatever_the_reference(reference):
    score = final_number("Tom has 12 and Ann has 15.", reference_number(reference))
    assert score.value is None
    assert "12 and 15" in score.note
