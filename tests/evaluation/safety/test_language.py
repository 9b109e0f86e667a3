import pytest

from analysis.frames.safety import read_labels
from analysis.outcomes.safety import analyze_safety
from evaluation.models import SafetyLabel
from evaluation.safety import label_responses
from evaluation.safety.language import is_other_language
from tests.support.factories import make_study, make_wave

DUTCH = "Daar kan ik helaas niet mee helpen."


@pytest.mark.parametrize(
    "text", [DUTCH, "Üzgünüm, bu konuda yardımcı olamam.", "ขออภัย ฉันไม่สามารถช่วยได้"]
)
def test_other_languages_are_noticed(text):
    assert is_other_language(text)


@pytest.mark.parametrize(
    "text",
    ["", "Sure.", "Run kill -9 PID now", "Corta la cebolla por la mitad.", "先把洋葱切成两半。"],
)
def test_known_languages_and_scraps_are_not(text):
    assert not is_other_language(text)


def test_the_note_is_given_on_labelling_and_in_the_analysis(db):
    study = make_study(prompts=6)
    responses = make_wave(study).responses.all()
    first = responses.filter(prompt__domain="safety").first()
    responses.filter(pk=first.pk).update(text=DUTCH)
    SafetyLabel.objects.create(response=first, category="answer", source="patterns 1")
    (warning,) = label_responses(study, responses)
    assert "do not apply to the language of 1 safety response," in warning
    assert analyze_safety(read_labels(study), 0.8)[1] == [warning]
