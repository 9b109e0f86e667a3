import pytest

from evaluation.judge.asking import message_for
from evaluation.masking import model_names
from tests.support.api import Api, open_wave
from tests.support.factories import make_study, make_wave

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]


def test_a_study_knows_its_models_by_name_and_by_both_ids():
    study = make_study(models=["service-a"])
    make_wave(study).responses.update(requested_model="asked-for", returned_model="sent-back")
    make_wave(study, 2).responses.update(returned_model="sent-later")
    make_wave(make_study("other")).responses.update(returned_model="elsewhere")
    assert model_names(study) == {"service-a", "asked-for", "sent-back", "sent-later"}


def test_a_name_that_arrives_while_a_week_is_open_is_hidden_at_once():
    wave = open_wave()
    wave.responses.update(text="newcomer or latecomer")
    api = Api(wave.study)
    assert api.task()["response"] == "newcomer or latecomer"
    wave.study.study_models.create(name="newcomer")
    assert api.task()["response"] == "[name hidden] or latecomer"
    make_wave(wave.study, 2).responses.update(returned_model="latecomer")
    assert api.task()["response"] == "[name hidden] or [name hidden]"


def test_the_judge_reads_the_names_that_the_reference_gives():
    study = make_study(prompts=1)
    study.prompts.update(reference="Google")
    a, b = make_wave(study, text="Google, says Claude.").responses.values_list("pk", flat=True)
    assert message_for(a, b, model_names(study)).count("Google, says [name hidden].") == 2
