"""Check items: mixing them into a batch, and the rule that leaves out whoever misses too many.

A check is an ordinary task, so no route can tell it from the others. It belongs to a wave of its
own kind, so no wave's figures can count it.
"""

import random

from django.db.models import F, QuerySet

from evaluation.design.recruiting_spec import Check
from evaluation.models import Response, Study, Wave
from ratings.models import Participant, Rating, Task
from ratings.models.tasks import random_position


def mix_in(participant: Participant) -> None:
    """Add the checks that a new batch still lacks, at random places. Needs the study's lock."""
    rater = participant.rater
    study, rules = rater.study, rater.study.design.recruiting
    tasks = rater.tasks.filter(wave__frozen_at=None).exclude(wave__kind=Wave.Kind.PILOT)
    if not (rules.checks and tasks.filter(seat__isnull=False).exists()):
        return
    wave, _ = study.waves.get_or_create(kind=Wave.Kind.CHECKS, number=0)
    held = wave.tasks.filter(rater=rater).exclude(state=Task.State.WITHDRAWN)
    had = set(held.values_list("response", flat=True))
    pool = [response for response in _stored(study, wave) if response not in had]
    wanted = min(len(pool), max(0, rules.checks_each - len(had)))
    for response in random.SystemRandom().sample(pool, wanted):
        Task.objects.update_or_create(
            wave=wave,
            response_id=response,
            rater=rater,
            defaults={"state": Task.State.OPEN, "shown_at": None},
        )
    unseen = list(tasks.filter(state=Task.State.OPEN, shown_at=None))
    for task in unseen:
        task.position = random_position()
    Task.objects.bulk_update(unseen, ["position"])


def apply_rule(participant: Participant) -> bool:
    """Count the checks of one whose work is ending, and return whether they are left out.

    If so, their ratings stop counting and their seats are free. Needs the study's lock.
    """
    rater = participant.rater
    design = rater.study.design
    known = {_key(check): check.scores for check in design.recruiting.checks}
    if not known or participant.failed_checks:
        return participant.failed_checks
    passes = []
    for prompt, text, scores in _answered(participant).values_list(
        "task__response__prompt__key", "task__response__text", "scores"
    ):
        if passing := known.get((prompt, text)):
            score = scores.get(design.rating.primary_criterion)  # none after "cannot rate"
            passes.append(score is not None and passing[0] <= score <= passing[1])
    participant.checks, participant.checks_passed = len(passes), sum(passes)
    participant.failed_checks = passes.count(False) > design.recruiting.max_missed_checks
    participant.save(update_fields=["checks", "checks_passed", "failed_checks"])
    if participant.failed_checks:
        # A frozen wave's figures stand. The lock keeps a freeze from slipping in between.
        waves = rater.study.waves.weekly().filter(frozen_at=None).select_for_update()
        rated = rater.tasks.filter(wave__in=list(waves), state=Task.State.RATED)
        rated.update(state=Task.State.LEFT_OUT, seat=None)
    return participant.failed_checks


def _answered(participant: Participant) -> QuerySet[Rating]:
    return Rating.objects.filter(
        task__rater=participant.rater_id,
        task__wave__kind=Wave.Kind.CHECKS,
        revision=F("task__revision"),
    )


def _key(check: Check) -> tuple[str, str]:
    return check.prompt_id, check.response


def _stored(study: Study, wave: Wave) -> list[int]:
    """The checks as responses. No model gave them: as extra samples, they pass for no answer."""
    rows = wave.responses.values_list("prompt__key", "text", "pk")
    stored = {(prompt, text): pk for prompt, text, pk in rows}
    for check in study.design.recruiting.checks:
        if _key(check) not in stored:
            stored[_key(check)] = wave.responses.create(
                model=study.study_models.earliest("pk"),
                prompt=study.prompts.get(key=check.prompt_id),
                sample=len(stored) + 1,
                status=Response.Status.DONE,
                text=check.response,
            ).pk
    return [stored[_key(check)] for check in study.design.recruiting.checks]
