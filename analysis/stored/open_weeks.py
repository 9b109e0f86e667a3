"""The weeks whose ratings can still change: the alarm waits for them, and the site hides them."""

from django.db.models import Exists, OuterRef, Q

from evaluation.models import Study
from ratings.models import Task


def open_weeks(study: Study) -> frozenset[int]:
    """The weeks that are being rated on the site, or wait to be, and are not yet frozen.

    An import never replaces a score, so imported ratings alone do not keep a week open.
    """
    tasks = Task.objects.filter(wave=OuterRef("pk"))
    waiting = tasks.filter(rater__in=study.raters.all(), state=Task.State.OPEN)  # by an index
    without_raters = Q(imported=False) & ~Exists(tasks.filter(state=Task.State.RATED))
    waves = study.waves.weekly().filter(frozen_at=None, rating_opened_at__isnull=False)
    waves = waves.filter(Exists(waiting) | Exists(tasks.exclude(shown_at=None)) | without_raters)
    return frozenset(waves.values_list("number", flat=True))


def hidden_weeks(study: Study) -> frozenset[int]:
    """Those that are open or in their meeting, unless a lead has unblinded them."""
    unclosed = study.waves.weekly().filter(closed_at=None, unblinding=None)
    waves = unclosed.filter(Q(frozen_at__isnull=False) | Q(number__in=open_weeks(study)))
    return frozenset(waves.values_list("number", flat=True))
