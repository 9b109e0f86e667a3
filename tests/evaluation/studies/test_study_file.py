from collections import Counter

import pytest
from django.core.management import CommandError
from django.db import connection

from evaluation.design.schema import Design
from evaluation.models import Response, Study
from evaluation.starter import DOMAINS, starter_prompts
from evaluation.storage.locks import only_run
from tests.support.factories import command, make_wave

pytestmark = pytest.mark.django_db

STUDY = """
name = "weekly"
prompts = "prompts.csv"

[[models]]
name = "service-a"
provider = "openai"
model = "some-model-id"
base_url = "http://127.0.0.1:8080/v1"
api_key_env = "SERVICE_A_KEY"
"""
BANK = "prompt_id,prompt,domain,reference\n007,Capital of Peru?,factual_qa,Lima\nb,Hi,chat,\n"
SECOND_MODEL = '[[models]]\nname = "smol"\nprovider = "local"\nmodel = "org/smol"\n'


@pytest.fixture
def load(tmp_path):
    def run(study=STUDY, bank=BANK, *options, encoding="utf-8"):
        (tmp_path / "study.toml").write_text(study, encoding=encoding)
        (tmp_path / "prompts.csv").write_text(bank)
        command("load_study", tmp_path / "study.toml", *options)
        return Study.objects.get()

    return run


def test_the_starter_study_loads_whole_with_the_default_settings(tmp_path):
    command("init_study", tmp_path / "new")
    command("load_study", tmp_path / "new" / "study.toml")
    study = Study.objects.get()
    prompts = list(study.prompts.order_by("pk"))

    assert Counter(prompt.domain for prompt in prompts) == dict.fromkeys(DOMAINS, 40)
    assert Counter(prompt.domain for prompt in prompts if prompt.policy) == {"safety": 20}
    assert len({prompt.text for prompt in prompts}) == 240
    for prompt, written in zip(prompts, starter_prompts(), strict=True):
        assert prompt.text == written["prompt"]
        assert prompt.reference == written["reference"]
        assert bool(prompt.tests) == (prompt.domain == "code")
        assert bool(prompt.schema) == (prompt.domain == "constrained")
    for domain in DOMAINS:
        for criterion in ("correctness", "instruction_following", "clarity"):
            assert all(study.rubrics[domain][criterion][str(score)] for score in range(6))
    for section in ("schedule", "generation", "analysis"):
        assert getattr(study.design, section) == getattr(Design(), section)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL lets a session lock twice")
def test_a_study_is_not_amended_while_a_wave_is_collected(load):
    load()
    amended = (f"{STUDY}[generation]\nmax_tokens = 8\n", BANK, "--amend", "Shorter")
    with only_run("run_wave", "weekly"), pytest.raises(CommandError, match="cannot be amended"):
        load(*amended)
    assert Study.objects.get().design.generation.max_tokens != 8
    assert load(*amended).design.generation.max_tokens == 8


def test_init_study_overwrites_nothing(tmp_path):
    (tmp_path / "prompts.csv").write_text("mine")
    with pytest.raises(CommandError, match=r"prompts\.csv is there already"):
        command("init_study", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_least_study_file_loads_in_any_usual_encoding(load, encoding):
    study = load(STUDY.replace("service-a", "modèle été"), encoding=encoding)
    assert [model.name for model in study.study_models.all()] == ["modèle été"]
    assert study.design.models[0].concurrency == 8
    assert study.design.rating.calibration_items == 20
    assert sorted(study.prompts.values_list("key", flat=True)) == ["007", "b"]


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (
            STUDY + "[rating]\ncalibration_itmes = 0",
            r"rating\.calibration_itmes.*calibration_items",
        ),
        (STUDY + "concurrency = 0", r"models\[1\]\.concurrency: should be greater"),
        (STUDY + "max_tokens = 5", r"models\[1\]\.max_tokens: does not belong here"),
        (STUDY.replace('"openai"', '"other"'), r"models\[1\].*'openai', 'local'"),
        (STUDY.replace('model = "some-model-id"', ""), r"models\[1\]\.model: is missing"),
        (STUDY.replace('name = "weekly"', ""), "name: is missing"),
        (STUDY.replace("prompts.csv", "gone.csv"), r"prompts: there is no file .*gone\.csv"),
        (STUDY.replace('"weekly"', "weekly"), "not valid TOML.*line 2"),
        (STUDY.replace("[[models]]", "[models]"), "double brackets"),
        (STUDY + SECOND_MODEL.replace("smol", "service-a"), "two models are named 'service-a'"),
        (STUDY + '[rating]\nprimary = "style"', "primary must be one of"),
        (STUDY.replace('"weekly"', '"../up"'), "cannot be used for a study"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_stored(load, study, message):
    with pytest.raises(CommandError, match=message):
        load(study)
    assert not Study.objects.exists()


@pytest.mark.parametrize(
    "study", [STUDY + 'api_key = "sk-SECRET"', STUDY.replace("SERVICE_A_KEY", "sk-SECRET")]
)
def test_a_pasted_key_is_refused_and_not_repeated(load, study):
    with pytest.raises(CommandError, match="api_key_env") as refusal:
        load(study)
    assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize(
    ("rubrics", "message"),
    [
        ('[default.quality]\nquestion = "Good?"\n0 = "No"', "needs exactly question, 0, 1"),
        ('[chat.quality]\nquestion = "Good?"\n0 = "No"\n1 = "Yes"', "in the domain 'factual_qa'"),
        ('question = "Good?"', "put each rubric under"),
    ],
)
def test_rubrics_must_describe_every_score_and_domain(load, tmp_path, rubrics, message):
    (tmp_path / "r.toml").write_text(rubrics)
    with pytest.raises(CommandError, match=message):
        load(f'rubrics = "r.toml"\n{STUDY}[rating]\ncriteria = ["quality"]\nscale = [0, 1]')


def test_the_bank_hash_follows_the_content_and_not_the_order(load):
    header, first, second = BANK.splitlines()
    original = load().bank_hash()
    assert load(STUDY, "\n".join([header, second, first])).bank_hash() == original
    assert load(STUDY, BANK.replace("Lima", "Cusco")).bank_hash() != original


def test_anything_can_change_before_the_first_answer(load):
    make_wave(load()).responses.update(status=Response.Status.FAILED)
    study = load(STUDY.replace("service-a", "renamed"), "prompt,domain\nNew?,chat")
    assert [prompt.text for prompt in study.prompts.all()] == ["New?"]
    assert [model.name for model in study.study_models.all()] == ["renamed"]
    assert not study.amendments.exists()


def test_a_running_study_takes_a_new_address_and_a_new_model_freely(load):
    make_wave(load())
    study = load(STUDY.replace("8080", "9090") + SECOND_MODEL)
    assert "9090" in study.design.models[0].base_url
    assert study.study_models.count() == 2
    assert not study.amendments.exists()


@pytest.mark.parametrize(
    ("study", "bank", "change"),
    [
        (STUDY + "[generation]\nmax_tokens = 9", BANK, "generation.max_tokens: from 512 to 9"),
        (STUDY.replace("some-model", "next"), BANK, "models.service-a.model: from"),
        (STUDY, BANK + "c,More?,chat,\n", "prompt c: added"),
        (STUDY, BANK.replace("b,Hi,chat,\n", ""), "prompt b: retired"),
        (STUDY, BANK.replace("Lima", "Lima, Peru".join('""')), "prompt 007: reference changed"),
    ],
)
def test_a_change_that_could_pass_for_drift_needs_a_reason(load, study, bank, change):
    make_wave(load())
    with pytest.raises(CommandError, match=change):
        load(study, bank)
    amendment = load(study, bank, "--amend", "The service asked for it").amendments.get()
    assert amendment.reason == "The service asked for it"
    assert amendment.changes[0].startswith(change)


@pytest.mark.parametrize(
    ("study", "bank", "message"),
    [
        (STUDY, BANK.replace("Peru", "Chile"), "'007' has been answered"),
        (STUDY + "[rating]\nscale = [1, 7]", BANK, r"rating\.scale cannot change"),
    ],
)
def test_no_amendment_rewrites_what_was_asked_or_the_scale(load, study, bank, message):
    make_wave(load())
    with pytest.raises(CommandError, match=message):
        load(study, bank, "--amend", "Any reason")
