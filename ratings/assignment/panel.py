"""Who is on a study's panel."""

from django.db import transaction
from django.db.models import Max

from evaluation.models import Study, Wave
from ratings.models import Rater, Task


def has_panel(study: Study) -> bool:
    """Whether pages, reports and next steps speak of raters.

    Ratings that exist are always shown. Whether a wave waits for any is `raters_per_response`.
    """
    if not study.design.rating.raters_per_response:
        return Task.objects.filter(wave__study=study, state=Task.State.RATED).exists()
    if study.design.models or study.raters.exists():
        return True
    # An import chose nothing about rating, whereas a study file that awaits its data did.
    return study.prompts.exists() and not study.waves.filter(imported=True).exists()


def needs_ratings(wave: Wave) -> bool:
    """A wave that raters have begun stays theirs, even if an amendment has ended the panel."""
    wanted = wave.study.design.rating.raters_per_response > 0
    return wanted or wave.tasks.filter(state=Task.State.RATED).exists()


@transaction.atomic
def enrol(study: Study, name: str, *, simulated: bool = False) -> Rater:
    """Return the rater of this name, adding them under the next pseudonym if they are new."""
    Study.objects.select_for_update().get(pk=study.pk)
    last = study.raters.aggregate(last=Max("number", default=0))["last"]
    rater, _ = Rater.objects.get_or_create(study=study, name=name, defaults={"number": last + 1})
    if simulated:
        rater.simulated = study.simulated = True
        rater.save(update_fields=["simulated"])
        study.save(update_fields=["simulated"])
    return rater
