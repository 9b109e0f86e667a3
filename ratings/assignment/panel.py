"""Who is on a study's panel."""

from django.db import transaction
from django.db.models import Max

from evaluation.models import Study
from ratings.models import Rater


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
