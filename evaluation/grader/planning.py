"""Planning the grades that a study lacks. Planning again adds only what has become possible."""

import hashlib
import json
import random

from django.db import transaction
from django.db.models import F, Max, QuerySet

from evaluation.common.seeds import derive_seed
from evaluation.design.grader_spec import GraderSpec
from evaluation.models import Grade, Grader, Response, Study, Wave
from evaluation.running.job import UNFINISHED
from evaluation.studies.changes import OPERATIONAL_KEYS

_POSITIONS = 2**30


def grades_of(study: Study) -> QuerySet[Grade]:
    weekly = study.waves.weekly()
    return Grade.objects.filter(wave__in=weekly, response__wave__in=weekly)


def current_grader(study: Study, spec: GraderSpec) -> Grader:
    apart = {*OPERATIONAL_KEYS, "name", "bridge_items"}
    setup = [spec.model_dump(mode="json", exclude=apart, exclude_defaults=True), study.rubrics]
    digest = hashlib.sha256(json.dumps(setup, sort_keys=True).encode()).hexdigest()
    return Grader.objects.get_or_create(study=study, setup=digest, defaults={"name": spec.name})[0]


def ungraded(study: Study) -> QuerySet[Response]:
    """The answers for which no grade is planned."""
    answers = Response.objects.filter(wave__in=study.waves.weekly()).rateable()
    return answers.exclude(prompt__text="").filter(grades=None)


def latest_graded_week(study: Study) -> int:
    done = grades_of(study).filter(status=Grade.Status.DONE)
    return done.aggregate(week=Max("wave__number"))["week"] or 0


@transaction.atomic
def plan_grading(study: Study) -> None:
    """Add a pending grade for each ungraded answer, and for each new wave's bridge.

    An answer that reaches a wave after a later one was graded is left out: the wave's bridge
    tells how the grader was then, so its drift since would be put down to the model.
    """
    if (spec := study.design.grader) is None:
        return
    Study.objects.select_for_update().get(pk=study.pk)
    grader = current_grader(study, spec)
    grades_of(study).filter(status__in=UNFINISHED).exclude(grader=grader).update(grader=grader)
    waiting = ungraded(study).filter(wave__number__gte=latest_graded_week(study))
    for wave in study.waves.weekly().filter(pk__in=waiting.values("wave")):
        units = _named(waiting.filter(wave=wave))
        if not wave.grades.exists():
            units += _bridge(wave, spec.bridge_items)
        # Bridge items are shuffled among the rest, so a grader that changes midway moves both.
        seed = derive_seed(study.design.seed, "grader", wave.number)
        Grade.objects.bulk_create(
            Grade(
                wave=wave,
                grader=grader,
                response_id=pk,
                position=derive_seed(seed, week, model, prompt) % _POSITIONS,
            )
            for week, model, prompt, pk in units
        )


def _named(responses: QuerySet[Response]) -> list[tuple[int, str, str, int]]:
    """Sorted here, so that a draw depends on neither the order of storing nor the database."""
    return sorted(responses.values_list("wave__number", "model__name", "prompt__key", "pk"))


def bridge_pool(wave: Wave) -> QuerySet[Response]:
    first = grades_of(wave.study).filter(wave__number__lt=wave.number, response__wave=F("wave"))
    return Response.objects.filter(pk__in=first.values("response"))


def _bridge(wave: Wave, size: int) -> list[tuple[int, str, str, int]]:
    pool = _named(bridge_pool(wave))
    rng = random.Random(derive_seed(wave.study.design.seed, "grader's bridge", wave.number))
    return rng.sample(pool, min(size, len(pool)))
