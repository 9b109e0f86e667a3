"""A real change to catch: two waves of a model as it is, and one after altering it."""

from collections.abc import Iterator
from contextlib import closing

from driftline.demo.questions import QUESTIONS
from driftline.demo.vendor import serving
from driftline.runs.weekly import run_wave
from evaluation.design.model_specs import LocalSpec
from evaluation.design.schema import Design
from evaluation.models import Prompt, Study
from evaluation.providers import ModelUnavailable, open_provider
from evaluation.studies.loading import load_study
from evaluation.studies.study_file import StudyPlan
from evaluation.waves.collecting import missing_responses

NAME, MODEL = "demo-change", "vendor-model"
CHECKPOINT = "HuggingFaceTB/SmolLM2-135M-Instruct"
HIDDEN_LINE = 'You are a cheerful friend. Start every reply with "Hello! I\'m so excited to help!"'
CHANGE_WEEK = 3
# Sampled, so that the unchanged model's answers differ too, and a quiet week means something.
GENERATION = {"max_tokens": 12, "temperature": 0.3}


def collect_weeks() -> Iterator[tuple[Study, int]]:
    """Yields each week once collected, or the last if all are there. Raises ModelUnavailable."""
    study = Study.objects.filter(name=NAME).first()
    weeks = [week for week in range(1, CHANGE_WEEK + 1) if not _is_collected(study, week)]
    if study and not weeks:
        yield study, CHANGE_WEEK
        return
    spec = LocalSpec(name=MODEL, provider="local", model=CHECKPOINT)
    with closing(open_provider(spec, {})) as model, serving(model) as vendor:
        study = _study_of(vendor.base_url)
        for week in weeks:
            vendor.system_line = HIDDEN_LINE if week >= CHANGE_WEEK else ""
            for tally in run_wave(study, week).models:
                if tally.missing:
                    raise ModelUnavailable(tally.problem)
            yield study, week


def _is_collected(study: Study | None, week: int) -> bool:
    wave = study.waves.weekly().filter(number=week).first() if study else None
    return wave is not None and (bool(wave.frozen_at) or not missing_responses(wave).exists())


def _study_of(base_url: str) -> Study:
    entry = {"name": MODEL, "provider": "openai", "model": MODEL, "base_url": base_url}
    design = Design.model_validate(
        {
            "generation": GENERATION,
            "rating": {"raters_per_response": 0},
            "analysis": {"planned_waves": CHANGE_WEEK},
            "models": [entry | {"concurrency": len(QUESTIONS)}],
        }
    )
    # On a resume it is the same vendor at another port. `load_study` would call that an amendment.
    if Study.objects.filter(name=NAME).update(settings=design.model_dump(mode="json")):
        return Study.objects.get(name=NAME)
    prompts = [
        Prompt(key=f"question-{number:02}", text=text, domain="everyday")
        for number, text in enumerate(QUESTIONS, 1)
    ]
    return load_study(StudyPlan(NAME, design, prompts, {}))
