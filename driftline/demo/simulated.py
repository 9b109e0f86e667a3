"""Ten simulated weeks on the starter bank: A is stable, B improves, and C drops in week 6."""

from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone
from numpy.typing import NDArray

from analysis.stats.simulation import Spread, simulate_leniency, simulate_quality, simulate_scores
from driftline.demo import automatic
from driftline.demo.answers import simulated_answer
from evaluation.design.schema import Design
from evaluation.models import Prompt, Response, Study, StudyModel, Wave
from evaluation.starter import DOMAINS, starter_prompts, starter_rubrics
from evaluation.studies.finding import create_study
from ratings.assignment.panel import enrol
from ratings.models import Rater, Rating, Task

NAME = "demo-simulated"
SEED = 1
WEEKS, DROP_WEEK, RATERS, BRIDGE_ITEMS = 10, 6, 3, 72
SPREAD = Spread()
# The secondary criteria follow correctness loosely: (offset, share of its deviation).
CRITERIA = {"correctness": (0.0, 1.0), "instruction_following": (0.4, 0.8), "clarity": (0.5, 0.6)}


def true_means() -> dict[str, NDArray[np.float64]]:
    week = np.arange(1, WEEKS + 1)
    return {
        "A": np.full(WEEKS, 3.7),
        "B": 3.0 + 0.06 * (week - 1),
        "C": 3.45 - 0.55 * (week >= DROP_WEEK),
    }


@transaction.atomic
def load_simulated_study() -> Study:
    """Create the study, or return it untouched if it is there."""
    if study := Study.objects.filter(name=NAME).first():
        return study
    design = Design.model_validate({"rating": {"calibration_items": 0}})
    study = create_study(NAME, design, starter_rubrics(design.rating), simulated=True)
    prompts = Prompt.objects.bulk_create(starter_bank(study))
    means = true_means()
    models = StudyModel.objects.bulk_create(StudyModel(study=study, name=name) for name in means)
    raters = [enrol(study, f"simulated-{n + 1}", simulated=True) for n in range(RATERS)]

    rng = np.random.default_rng(SEED)
    domains = np.array([DOMAINS.index(prompt.domain) for prompt in prompts])
    quality = simulate_quality(rng, np.column_stack(list(means.values())), domains, SPREAD)
    leniency = simulate_leniency(rng, WEEKS, RATERS, SPREAD)
    responses: list[Response] = []
    for index in range(WEEKS):
        wave, earlier = _closed_wave(study, index + 1), len(responses)
        responses += _store_responses(wave, models, prompts, quality[index])
        bridge = rng.choice(earlier, BRIDGE_ITEMS if earlier else 0, replace=False)
        shown = np.r_[np.arange(earlier, len(responses)), bridge]
        scores = _scores(rng, quality.ravel()[shown], leniency[index])
        _store_ratings(wave, [responses[i] for i in shown], raters, scores)
        automatic.judge(rng.spawn(1)[0], wave, responses[earlier:], quality[index])
    automatic.assess(study)
    return study


def starter_bank(study: Study | None = None) -> list[Prompt]:
    return [
        Prompt(study=study, key=row.pop("prompt_id"), text=row.pop("prompt"), **row)
        for row in starter_prompts()
    ]


def _closed_wave(study: Study, week: int) -> Wave:
    started = timezone.now() - timedelta(weeks=WEEKS + 1 - week)
    closed = started + timedelta(days=4)
    return study.waves.create(
        number=week,
        imported=True,
        started_at=started,
        rating_opened_at=started,
        frozen_at=closed,
        closed_at=closed,
    )


def _store_responses(
    wave: Wave, models: list[StudyModel], prompts: list[Prompt], quality: NDArray[np.float64]
) -> list[Response]:
    return Response.objects.bulk_create(
        Response(
            wave=wave,
            model=model,
            prompt=prompt,
            status=Response.Status.DONE,
            text=simulated_answer(prompt, value),
        )
        for model, row in zip(models, quality.tolist(), strict=True)
        for prompt, value in zip(prompts, row, strict=True)
    )


def _scores(
    rng: np.random.Generator, quality: NDArray[np.float64], leniency: NDArray[np.float64]
) -> list[dict[str, int]]:
    """The scores of every response by every rater, in that order."""
    centre = np.mean(list(true_means().values()))
    columns = [
        simulate_scores(
            rng, centre + offset + share * (quality[:, None] - centre) + leniency, SPREAD
        )
        for offset, share in CRITERIA.values()
    ]
    rows = np.stack(columns, axis=-1).reshape(-1, len(CRITERIA)).tolist()
    return [dict(zip(CRITERIA, row, strict=True)) for row in rows]


def _store_ratings(
    wave: Wave, responses: list[Response], raters: list[Rater], scores: list[dict[str, int]]
) -> None:
    tasks = Task.objects.bulk_create(
        Task(wave=wave, response=response, rater=rater, seat=seat, state="rated", revision=1)
        for response in responses
        for seat, rater in enumerate(raters)
    )
    Rating.objects.bulk_create(
        Rating(task=task, revision=1, scores=given, created_at=wave.started_at)
        for task, given in zip(tasks, scores, strict=True)
    )
