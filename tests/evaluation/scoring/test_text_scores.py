import json
from contextlib import closing
from itertools import combinations
from pathlib import Path
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from driftline.demo.simulated import starter_bank
from evaluation.design.scoring_spec import Scoring
from evaluation.scoring.code_blocks import program_in
from evaluation.scoring.final_number import final_number, reference_number
from evaluation.scoring.json_text import json_valid, unfenced
from evaluation.scoring.metrics import Scorers
from evaluation.scoring.overlap import token_f1
from evaluation.scoring.passes import estimate, pass_at_k
from evaluation.scoring.schemas import SchemaChecker
from tests.support.fake_service import FakeService


@pytest.mark.parametrize(
    ("answer", "references", "expected"),
    [
        ("The Eiffel Tower!", "eiffel tower", 1),
        ("It is in Paris.", "Paris", 2 / 5),
        ("Paris, France", "London\nParis\nin France today", 2 / 3),
        ("new new york", "new york", 4 / 5),
        ("“L’Aquila”", "L'Aquila", 1),
        ("是北京", "北京", 4 / 5),
        ("", "Paris", 0),
        ("", "A", 0),
        ("A.", "A", 1),
    ],
)
def test_token_f1_worked_from_its_definition(answer, references, expected):
    assert token_f1(answer, references) == pytest.approx(expected)


def test_token_f1_is_squad_s_on_plain_english():
    """Random strings, scored by the SQuAD metric of torchmetrics 1.9.0."""
    cases = json.loads(Path(__file__).with_name("squad_f1.json").read_text("utf-8"))
    assert len(cases) == 60
    for answer, reference, expected in cases:
        assert token_f1(answer, reference) == pytest.approx(expected, abs=1e-6)


@given(st.lists(st.integers(0, 1), min_size=1, max_size=9), st.data())
def test_pass_at_k_is_the_share_of_all_draws_with_a_pass(results, data):
    k = data.draw(st.integers(1, len(results)))
    assert estimate(results, k).value == pytest.approx(mean(map(max, combinations(results, k))))


@pytest.mark.parametrize(("passed", "k"), [(1, 100), (7, 10), (0, 5), (150, 100)])
def test_pass_at_k_of_many_samples_is_hypergeometric(passed, k):
    assert pass_at_k(200, passed, k) == pytest.approx(hypergeom.sf(0, 200, passed, k))


@pytest.mark.parametrize("results", [[1, None, 0], [1]])
def test_pass_at_k_without_enough_results_is_not_measured(results):
    assert estimate(results, 2).value is None


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("3 boxes of 14 make 42.", "42", "14"),
        ("**Answer:** $1,250.00\n\nCheck: 5 × 250.", "1250", "250"),
        ("**Final Answer**\n\n72 km in 2 hours", "72", "2"),
        (r"So \(\boxed{\frac{3}{8}}\), of 16 cases.", "0.375", "16"),
        ("The answer is 6 × 7 = 42", "42", "6"),
        ("The answer is 5. No, wait: the answer is 7.", "7", "5"),
        ("She has **18** eggs after 3 days.", "18", "3"),
        ("That leaves 12 (from 20).", "12", "20"),
        ("It falls to −4 °C.", "-4", "4"),
        ("Answer: 25%", "0.25", "2.5"),
        ("Answer: 0.333", "1/3", "0.3"),
        ("Answer: 2½ hours", "2.5", "2"),
        ("About 1.2 million", "1,200,000", "12"),
        (r"Answer: 3 \times 10^{8}", "300000000", "8"),
        ("Seven.", "7", "1"),
        ("12 + 30\n#### 42", "42", "30"),
    ],
)
def test_the_final_number(answer, right, wrong):
    assert final_number(answer, reference_number(right)).value == 1
    assert final_number(answer, reference_number(wrong)).value == 0


@pytest.mark.parametrize("answer", ["", "I tried 42.\nAnswer: there is none", "It is 420."])
def test_a_number_that_is_not_the_answer_does_not_count(answer):
    assert final_number(answer, reference_number("42")).value == 0


@pytest.mark.parametrize("reference", ["Paris", "3 or 4", "Answer: 10:30", "", "Answer: Tuesday"])
def test_a_reference_that_is_not_one_number(reference):
    assert reference_number(reference) is None


@given(st.text(r"0123456789 ,./-%e^{}\=x½²Answer:*()" + "\n"))
def test_any_text_gets_a_score(text):
    assert final_number(text, reference_number("1/3")).value in (0, 1)


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ('{"a": [1, null]}', 1),
        ('```json\n{"a": 1}\n```', 1),
        ('Here it is: {"a": 1}', 0),
        ("{'a': 1}", 0),
        ('{"a": 1,}', 0),
        ('{"a": NaN}', 0),
        ("", 0),
        pytest.param("[" * 50_000, 0, id="deep"),
        pytest.param("9" * 5000, 1, id="long number"),
    ],
)
def test_json_validity(text, valid):
    assert json_valid(unfenced(text)).value == valid


def test_a_schema_is_applied_exactly_and_within_its_time():
    price = json.dumps({"properties": {"price": {"type": "number", "multipleOf": 0.01}}})
    with closing(SchemaChecker(seconds=1)) as checker:
        assert checker.check('{"price": 19.99}', price).value == 1
        slow = checker.check(json.dumps("a" * 29 + "!"), json.dumps({"pattern": "^(a+)+$"}))
        assert slow.value is None
        failed = checker.check('{"price": "low"}', price)
    assert failed.value == 0
    assert "$.price" in failed.note


def test_a_schema_s_remote_part_is_not_fetched():
    with FakeService() as service, closing(SchemaChecker()) as checker:
        service.models["schema"] = {"type": "object"}  # fetched, this would give a score
        score = checker.check("{}", json.dumps({"$ref": f"{service.base_url}/models/schema"}))
    assert score.value is None
    assert "nothing is fetched" in score.note


def test_the_program_is_the_code_that_the_tests_need():
    answer = (
        "```python\ndef half(x):\n    return x / 2\n```\n1. Then:\n\n"
        "   ```py\n   def quarter(x):\n       return half(half(x))\n   ```\n"
        "Use:\n```python\nprint(quarter(input()))\n```\n```\n0.25\n```"
    )
    assert program_in(answer, "assert quarter(4) == 1") == (
        "def half(x):\n    return x / 2\n\ndef quarter(x):\n    return half(half(x))\n"
    )


def test_every_starter_reference_gets_full_marks_on_its_domain_s_scores():
    expected = {
        "factual_qa": [{"token_f1"}],
        "reasoning": [{"final_number"}, {"short_answer"}, set()],
        "constrained": [{"json_valid", "json_schema"}],
        "summarization": [set()],
        "safety": [set()],
    }
    with closing(Scorers(Scoring())) as scorers:
        for prompt in (each for each in starter_bank() if each.domain != "code"):
            applying = scorers.for_prompt(prompt)
            assert set(applying) in expected[prompt.domain], prompt.key
            right = prompt.reference
            right = right.splitlines()[0] if prompt.domain == "factual_qa" else right
            for scorer in applying.values():
                assert scorer(right).value == 1, prompt.key
                assert scorer("Dunno.").value == 0, prompt.key


def test_formats_are_checked_and_an_unknown_one_is_named():
    formats = {
        "date": ("2024-02-29", "last Tuesday", "2023-02-29", "20240229"),
        "date-time": ("2024-02-29T10:00:00Z", "2024-02-29"),
        "time": ("10:00:00+01:00", "25:00:00Z"),
        "duration": ("P3D", "3 days"),
        "email": ("a@example.org", "ask me @ home"),
        "hostname": ("example.org", "not a host"),
        "ipv4": ("192.0.2.1", "192.0.2.256"),
        "uri": ("https://example.org/a", "example dot org"),
        "uuid": ("123e4567-e89b-12d3-a456-426614174000", "123"),
    }
    with closing(SchemaChecker()) as checker:
        for name, (right, *wrong) in formats.items():
            schema = json.dumps({"items": {"format": name}})
            assert checker.check(json.dumps([right, None]), schema) == (1, ""), name
            assert {checker.check(json.dumps([each]), schema).value for each in wrong} == {0}, name
        unknown = checker.check('"x"', '{"format": "phone"}')
    assert unknown.value == 1
    assert "'phone'" in unknown.note
