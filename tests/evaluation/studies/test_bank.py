import json

import pytest

from evaluation.common.errors import UserError
from evaluation.models import Prompt
from evaluation.studies.bank import BANK_COLUMNS, bank_rows, read_bank
from evaluation.tables import write_csv


def test_a_written_bank_reads_back_with_the_same_hashes(tmp_path):
    prompts = [
        Prompt(key="007", text="- one\n  - two", domain="code", tests="    assert f()\n"),
        Prompt(key="b", text="None", domain="Légal", reference="-4", schema="{}", policy=True),
    ]
    write_csv(tmp_path / "bank.csv", BANK_COLUMNS, bank_rows(prompts))
    assert [p.sha256 for p in read_bank(tmp_path / "bank.csv")] == [p.sha256 for p in prompts]


def test_policy_and_domain_as_people_type_them(tmp_path):
    flags = ["yes", "TRUE", "1", "x", "", "No", "0"]
    rows = [(f"Question {n}", "Factual QA", flag, "") for n, flag in enumerate(flags)]
    write_csv(tmp_path / "bank.csv", ["Prompt", "Domain", "Policy", "author"], rows)
    prompts = read_bank(tmp_path / "bank.csv", notes := [])
    assert [prompt.policy for prompt in prompts] == [True] * 4 + [False] * 3
    assert {prompt.domain for prompt in prompts} == {"factual_qa"}
    assert "'author'" in notes[0]


def test_json_lines_may_nest_the_schema_and_list_the_references(tmp_path):
    row = {"prompt": "a", "domain": "d", "schema": {"type": "array"}, "reference": ["x", "y"]}
    (tmp_path / "bank.jsonl").write_text(json.dumps(row))
    [prompt] = read_bank(tmp_path / "bank.jsonl")
    assert (json.loads(prompt.schema), prompt.reference) == ({"type": "array"}, "x\ny")


def test_all_mistakes_are_reported_at_once(tmp_path):
    rows = [
        ("a", "One", "code", "", ""),
        ("a", "Two", "code", "", ""),
        ("c", "Three", "code", "{type: 1}", ""),
        ("d", "Four", "code", '{"type": "list"}', ""),
        ("e", "Five", "code", "", "maybe"),
    ]
    write_csv(tmp_path / "bank.csv", ["prompt_id", "prompt", "domain", "schema", "policy"], rows)
    expected = (
        r"(?s)bank.csv.*line 3: prompt_id 'a' is also on line 2.*line 4: schema .* not valid JSON"
        r".*line 5: schema .* not a JSON Schema: at \$.type.*line 6: policy 'maybe'"
    )
    with pytest.raises(UserError, match=expected):
        read_bank(tmp_path / "bank.csv")
