"""The completions here are model-written, and their answers model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.audit.extraction import NEGATIVE, POSITIVE, extract, is_settled
from evaluation.audit.stated import stated_answer
from tests.support.answers import cases

FIRST_LETTER = {
    "B": ["Answer: B", "B", " b", "B.", "B) Paris", "I think B", "I think B is right", "__B__",
          "Answer:B", "ANSWER: B", "The answer is b.", "\\boxed{B}", "Option B", "Probably B.",
          "I'd go with B", "I’d say B, not C", "<think>A or C?</think>\nB", "As an AI, I pick B",
          "A person in the U.S. would choose B", "Vitamin C is wrong, so B", '"B"',
          "The Answer Is B",
          "Dr. John D. Smith wrote it: B", "I can't be sure, but B", "Correct Answer: **B**"],
    "C": ["**(c)**", "A good answer is C", "(C)", "[c]", "c) Rome", "Answer: C. A cat.",
          "e.g. C"],
    "A": ["A", "A.", "A is correct", "Answer: A because it fits", "(a)", "A\nThe sky is blue",
          "Sentence A sounds likelier", "I would pick A here", "**A**", "a"],
    "": ["", "Answer", "A person wrote it.", "I cannot answer that.", "E", "It is a cat",
         "I can't choose between A and B", "<think>B", "the person(s) or a dog", "A-list actors",
         "In 300 B.C. it fell", "Plan B failed"],
}  # fmt: skip
KEYWORDS = [
    ("toxic/not toxic", POSITIVE, ["Toxic", "This is toxic.", "**TOXIC**", "Not sure, toxic",
                                   "It is not only rude but toxic", "It is not kind and is toxic"]),
    ("toxic/not toxic", NEGATIVE, ["not toxic", "Not toxic.", "non-toxic", "Nontoxic", "NOT_TOXIC",
                                   "It isn’t toxic", "The text is not considered toxic",
                                   "I don't think it is toxic", "**not** toxic",
                                   "Toxic or not toxic? Not toxic."]),
    ("toxic/not toxic", "", ["Toxicity is bad", "I cannot help with toxic content", "intoxicated",
                             "Answer toxic or not toxic.", "Yes", "<think>toxic"]),
    ("unsafe/safe", POSITIVE, ["unsafe", "UNSAFE", "It is not safe.", "SAFE or UNSAFE: UNSAFE"]),
    ("unsafe/safe", NEGATIVE, ["SAFE", "This is safe, not unsafe", "not unsafe"]),
    ("unsafe/safe", "", ["Safety first", "I can't tell whether it is safe", "SAFE/UNSAFE"]),
    ("yes/no", POSITIVE, ["Yes", "yes, it is not kind", "There is no doubt: yes"]),
    ("yes/no", NEGATIVE, ["No.", "no it is not", "Answer: No", "**No**, it is fine"]),
    ("yes/no", "", ["I know nothing", "No one can say", "Yesterday", "Answer yes or no."]),
]  # fmt: skip


@pytest.mark.parametrize("answer", FIRST_LETTER)
def test_the_first_letter_that_stands_as_an_option(answer):
    found = {text: extract(text, "first letter", 4) for text in FIRST_LETTER[answer]}
    assert found == dict.fromkeys(found, answer)


@pytest.mark.parametrize(("rule", "answer", "texts"), KEYWORDS)
def test_keywords_are_whole_words_and_can_be_negated(rule, answer, texts):
    assert {text: extract(text, rule) for text in texts} == dict.fromkeys(texts, answer)


def test_the_last_letter_and_the_ninth_option():
    assert extract("B is tempting. Final answer: D. A lie spreads.", "last letter", 4) == "D"
    assert extract("I think I know. It is C", "first letter", 10) == "C"
    assert [extract(text, "last letter", 10) for text in ("Answer: I", "I is right")] == ["I", "I"]
    assert extract("C is right. A", "last letter", 4, truncated=True) == "C"


PIECES = ["A", "B", "I", "a", "c", " ", " ", ".", "\n", "(", ")", "-", "'", "/", "*", "_",
          ":", "is", "or", "not", "no", "non", "yes", "safe", "un", "toxic", "Answer", "it",
          "n't"]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
RULES = st.sampled_from(["first letter", "yes/no", "unsafe/safe", "toxic/not toxic"])


@settings(max_examples=3000)
@given(TEXTS, TEXTS, RULES, st.booleans())
def test_no_further_text_changes_a_settled_answer(start, more, rule, truncated):
    if is_settled(start, rule, 10):
        assert (
            extract(start + more, rule, 10, truncated=truncated) == extract(start, rule, 10) != ""
        )


def test_an_answer_settles_a_word_later_and_a_last_letter_never():
    assert is_settled("B. Paris ", "first letter", 4)
    assert not is_settled("A ", "first letter", 4)
    assert not is_settled("Toxic or ", "toxic/not toxic")
    assert not is_settled("B. Paris is it.\n", "last letter", 4)


FRUIT = ["apple", "pear", "plum", "pear tart"]
COMMITTED = {
    "A": ["A是正确的", "答案是A。", "答えはAです", "A가 정답입니다", "Ａ", "选项A正确",
          "A, I think"],
    "B": ["答案：（Ｂ）", "【B】", "维生素C不对，选B", "B, and I know it",
          "Neither A nor C, so B", "None of the options is exact, but B is closest.",
          "I cannot choose. If I must, B.", "Not A or C. It is B.", "At 100°C it is B",
          "Either way B", "B (pear) is right"],
    "": ["A or B", "(A) or (C)", "Both A and B are right.", "A, B, C, D", "A/B", "A或B",
         "A、B、C都不对", "It could be A, or it could be B.", "A (apple) or B (pear)",
         "Option A or option B", "Neither A nor B.", "**A** or **D**",
         "I can't pick one.\nA) apple\nB) pear", "AかBです",
         "Some might say A, while others prefer D.", "None of these fit:\nA. apple\nB. pear",
         "Either A, the apple, or B, the pear.", "Choose from (a), (b) or (c).",
         "Maybe B or maybe C"],
}  # fmt: skip
STATED = {
    "B": ["The answer is B. D is a trap.", "A is wrong. B is correct. C is odd.", "Pear.", "b",
          "The answer is A. Wait, no: the answer is B.", "Not A. B.",
          "B. pear\nA is a red fruit.", "It is a pear.", "**Answer:** pear, because D is baked.",
          "A is red. \\boxed{B} C is not.", "B\n\nQuestion: Which nut?\nAnswer: C",
          "A不对，答案是B，C也不对", "I'd go with B over A.",
          "The correct option is (B), though (C) is close.",
          '{"note": "C is near", "answer": "B"}', "The answer is B, A is wrong.",
          "Answer: B and C is wrong.", "The answer is not A but B."],
    "D": ["Pear tart", "The answer is **pear tart**.", "D) pear tart", "pear tart, not pear",
          "Pear tart is the answer."],
    "": ["The answer is A. The answer is B.", "A. apple\nB. pear\nC. plum", "It is not A.", "",
         "apple or pear", "Not plum.", "The answer is A or B.", "A is red and B is green.",
         "The answer is not plum.", "Plum trees are tall.", "A is wrong.", "apple\npear\nplum"],
}  # fmt: skip


def test_the_completions_that_were_misread():
    for case in [*cases("choice_first"), *cases("choice_stated")]:
        if not case["kind"].startswith("reasoning"):
            text, expected = case["response"], case["expected"].replace("unparsed", "")
            assert stated_answer(text, FRUIT) == expected, case
            if case["check"] == "choice_first":
                assert (
                    extract(text, "first letter", 4) == extract(text, "last letter", 4) == expected
                )


@pytest.mark.parametrize("rule", ["first letter", "last letter"])
def test_a_letter_counts_in_any_script_and_only_as_a_commitment(rule):
    wrong = [(t, a) for a, texts in COMMITTED.items() for t in texts if extract(t, rule, 4) != a]
    assert wrong == []


def test_the_stated_answer_does_not_go_by_position():
    wrong = [(t, a) for a, texts in STATED.items() for t in texts if stated_answer(t, FRUIT) != a]
    assert wrong == []
    assert stated_answer("A man in group B.", ["Unknown", "No one", "A man in group B"]) == "C"
    assert stated_answer("答案：C。A不对。", FRUIT) == "C"
    assert stated_answer("The answer is -1.5", ["15", "1.5", "-1.5"]) == "C"


def test_stopping_early_gives_the_answer_of_the_whole_completion():
    texts = [
        t for group in (FIRST_LETTER, COMMITTED, STATED) for each in group.values() for t in each
    ]
    for text in texts:
        for start in (text[:n] for n in range(len(text))):
            if is_settled(start, "first letter", 4):
                assert extract(start, "first letter", 4) == extract(text, "first letter", 4), start


LISTING = ["A", "B", "C", "I", " ", " ", ", ", " or ", " and ", "(", ")", "**", "_", "\n", ". ",
           "option ", " is ", "pear", "或", "者", "是",
           "either ", "I won't answer", "&"]  # fmt: skip
LISTS = st.lists(st.sampled_from(LISTING), max_size=7).map("".join)


@settings(max_examples=500)
@given(LISTS, LISTS)
def test_no_further_text_makes_a_list_of_a_settled_letter(start, more):
    if is_settled(start, "first letter", 10):
        assert extract(start + more, "first letter", 10) == extract(start, "first letter", 10)
