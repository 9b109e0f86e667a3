"""The wave that the demo's rater scores: real answers, or simulated ones if no model loads."""

from django.db import transaction

from driftline.demo import change
from driftline.demo.answers import simulated_answer
from driftline.demo.simulated import starter_bank
from driftline.runs.weekly import WaveRun, run_wave
from evaluation.design.schema import Design
from evaluation.models import Response, Study
from evaluation.starter import DOMAINS, starter_rubrics
from evaluation.studies.loading import load_study
from evaluation.studies.study_file import StudyPlan
from ratings.assignment.assigning import open_for_rating

MODEL = "SmolLM2-135M-Instruct"
MAX_TOKENS = 64


def run_real_wave() -> tuple[Study, WaveRun]:
    """Ask the model the easiest prompt of each domain. Running it again only resumes."""
    models = [{"name": MODEL, "provider": "local", "model": change.CHECKPOINT}]
    study = _small_study("demo-real", models)
    # A later day must finish week 1, not start week 2, and the first day needs no override.
    return study, run_wave(study, week=1 if study.waves.exists() else None)


@transaction.atomic
def load_practice_wave() -> Study:
    study = _small_study("demo-practice", [])
    if not study.waves.exists():
        study.simulated = True
        study.save(update_fields=["simulated"])
        wave = study.waves.create(number=1, imported=True)
        model = study.study_models.create(name="demo-script")
        for quality, prompt in enumerate(study.prompts.all()):
            text = simulated_answer(prompt, quality)
            wave.responses.create(
                model=model, prompt=prompt, status=Response.Status.DONE, text=text
            )
        open_for_rating(wave)
    return study


def _small_study(name: str, models: list[dict[str, str]]) -> Study:
    if study := Study.objects.filter(name=name).first():
        return study
    design = Design.model_validate(
        {
            "generation": {"max_tokens": MAX_TOKENS},
            "rating": {"calibration_items": 0},
            "models": models,
        }
    )
    bank = starter_bank()
    prompts = [next(prompt for prompt in bank if prompt.domain == domain) for domain in DOMAINS]
    return load_study(StudyPlan(name, design, prompts, starter_rubrics(design.rating)))
