"""A study that needs calibration, and raters who work through it."""

from uuid import UUID

from evaluation.models import Study
from ratings.access.invitations import admit_rater
from ratings.models import Rater, Task
from ratings.tasks import actions
from tests.support.factories import make_study

MODELS = ("kestrel", "plover")


def pilot_study(service, raters=3, prompts=12, items=6, **rating):
    rating = {"calibration_items": items, "bootstrap_resamples": 100, **rating}
    models = [service.spec(name) for name in MODELS]
    study = make_study(prompts=prompts, models=[], rating=rating)
    Study.objects.update(settings={**study.settings, "models": models})
    study = Study.objects.get()
    return study, [admit_rater(study, f"rater-{n}") for n in range(1, raters + 1)]


def truth(task):
    """A prompt's number decides its domain, so a set of six holds each score once."""
    return int(task.response.prompt.key[1:]) % 6


def contrary(task):
    return 5 - truth(task)


def score_set(rater, scoring=truth, limit=None):
    """Score the rater's waiting pilot tasks; None declines. Returns the last reply."""
    rater = Rater.objects.get(pk=rater.pk)
    criteria = rater.study.design.rating.criteria
    for task in list(waiting(rater, "pilot").order_by("pk")[:limit]):
        if (score := scoring(task)) is None:
            reply = actions.decline(rater, task.public_id, "Outside my knowledge")
        else:
            reply = actions.rate(rater, task.public_id, dict.fromkeys(criteria, score))
    return reply


def waiting(rater, kind):
    return rater.tasks.filter(state=Task.State.OPEN, wave__kind=kind, wave__frozen_at=None)


def kind_of(reply):
    return Task.objects.get(public_id=UUID(reply.task.id)).wave.kind
