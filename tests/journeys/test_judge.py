"""A wave and its judge on a real model, through llama.cpp and in this process."""

import json
import math

import pytest

from evaluation.models import Judgment
from tests.support.factories import command
from tests.support.llama import SMOL

pytestmark = [pytest.mark.django_db, pytest.mark.slow]
STUDY = """
name = "weekly"
prompts = "prompts.csv"
[generation]
max_tokens = 4
[[models]]
name = "first"
{served}
[[models]]
name = "second"
{served}
[judge]
max_tokens = 4
{judge}
"""


@pytest.mark.parametrize("provider", ["openai", "local"])
def test_a_wave_and_its_judge_run_with_token_probabilities(provider, llama_server, tmp_path):
    served = f'provider = "openai"\nmodel = "m"\nbase_url = "{llama_server}"'
    judge = f'provider = "local"\nmodel = "{SMOL}"'
    if provider == "openai":
        # So small a model rarely gives a verdict unless the server's grammar holds it to one.
        judge = served + """\nextra_body = { grammar = 'root ::= "A" | "B"' }"""
    (tmp_path / "study.toml").write_text(STUDY.format(served=served, judge=judge))
    (tmp_path / "prompts.csv").write_text("prompt_id,prompt,domain\np1,Name a colour.,factual_qa")
    command("load_study", tmp_path / "study.toml")
    assert "2 of 2 comparisons" in command("run_wave", "weekly")
    for judgment in Judgment.objects.all():
        top = judgment.logprobs[0]["top"]
        assert len(top) > 10
        assert 0.2 < sum(map(math.exp, top.values())) <= 1.001
        if provider == "openai":
            assert judgment.verdict in ("A", "B")
            chosen = judgment.p_a if judgment.verdict == "A" else judgment.p_b
            assert math.exp(top[judgment.verdict]) <= chosen < 1
    [tally] = json.loads(command("wave_status", "weekly", "--json"))["waves"][0]["judges"]
    assert (tally["judged"], tally["missing"]) == (2, 0)
