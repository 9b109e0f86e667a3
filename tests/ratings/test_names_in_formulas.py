"""Masking holds for the text as it is drawn, and a formula draws no spaces."""

import pytest

from evaluation.masking.hiding import MASK
from evaluation.models import Prompt, Response
from ratings.blinding import blind_response
from tests.ratings.rendering.test_rendering import visible
from tests.support.factories import make_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def shown():
    study = make_study("s", prompts=1, models=("heron-7b",))
    prompt = Prompt(text="Who are you?", domain="qa", reference="")
    return lambda text: blind_response(Response(prompt=prompt, text=text), study)


@pytest.mark.parametrize(
    "formula",
    [
        "$G P T$", r"$\text{Cl}\text{aude}$", r"\(C l a u d e\)", "$$\nQ w\ne n\n$$",
        r"\[\boldsymbol{G} \mathsf{P} {\rm T}\]", r"$\color{red}{G}\color{blue}{PT}$",
        "$H e r o n - 7 b$", r"$\text{I am Qwen}$",
    ],
)  # fmt: skip
def test_a_name_in_a_formula_is_hidden(shown, formula):
    seen = shown(f"I am {formula}")
    assert MASK in seen.response
    assert MASK in visible(seen.html.response).replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize("text", ["I am $Qw en$", r"I am $G\displaystyle P\displaystyle T$"])
def test_any_other_formula_that_would_spell_a_name_is_not_drawn(shown, text):
    assert visible(shown(text).html.response) == text


@pytest.mark.parametrize(
    "text", [r"$P V = n R T$", r"$m g h + \phi (x)$", r"$\text{open air}$", "$5 in open air, $x$"]
)
def test_other_formulas_are_left_alone(shown, text):
    seen = shown(text)
    assert seen.response == text
    assert "<math" in seen.html.response
