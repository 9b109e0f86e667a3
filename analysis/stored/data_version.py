"""Telling, without computing it, whether a stored analysis is still that of the data."""

import hashlib
import json

from django.db.models import BigIntegerField, Count, F, Max, Q, Sum
from django.db.models.functions import Cast

from analysis.stored.open_weeks import hidden_weeks, open_weeks
from evaluation.models import (
    AutomaticScore,
    Grade,
    ImportedScore,
    Judgment,
    Response,
    SafetyLabel,
    Study,
)
from evaluation.running.job import UNFINISHED
from ratings.access.invitations import not_blind_notice
from ratings.assignment.panel import has_panel
from ratings.models import Consensus, SafetyReview, Task

# Raise this when the results' shape or a method changes: stored results then read as stale.
METHOD_VERSION = 9


def data_version(study: Study) -> str:
    """Of all that the site's analysis reads, so rating a hidden week leaves it as it is."""
    hidden = hidden_weeks(study)
    shown = dict(study.waves.weekly().exclude(number__in=hidden).values_list("pk", "number"))
    waves, last = list(shown), max(shown.values(), default=0)
    # A frozen wave takes no rating and no response, so those need not be counted again.
    changing = list(study.waves.filter(pk__in=waves, frozen_at=None).values_list("pk", flat=True))
    measured = list(study.waves.weekly().values_list("pk", flat=True))  # hidden or not
    return digest(
        *(sorted(waves), sorted(changing)),
        *(METHOD_VERSION, study.settings, study.simulated, not_blind_notice(study)),
        has_panel(study),
        # An import that is taken back and corrected leaves every count as it was.
        study.imports.aggregate(Max("pk")),
        sorted(week for week in open_weeks(study) | hidden if week <= last),
        study.wave_names.as_json(),
        sorted(study.prompts.values_list("key", "domain", "policy")),
        # Every rating, revised ones too, raises its task's revision.
        Task.objects.filter(wave__in=changing).aggregate(
            Sum("revision"), left_out=Count("pk", filter=Q(state=Task.State.LEFT_OUT))
        ),
        Consensus.objects.filter(response__wave__in=waves).aggregate(Count("pk"), Max("pk")),
        Response.objects.filter(wave__study=study, wave__frozen_at=None).rateable().count(),
        *(sorted(measured), _scores(measured), study.amendments.count()),
        SafetyReview.objects.filter(item__response__wave__in=waves).aggregate(
            Count("pk"), Max("pk")
        ),
        _judgments(waves),
        Grade.objects.filter(wave__study=study).aggregate(
            rows=Count("pk"),
            scored=Count("pk", filter=Q(read=True)),
            failed=Count("pk", filter=Q(status=Grade.Status.FAILED)),
        ),
        ImportedScore.objects.filter(wave__study=study).aggregate(
            rows=Count("pk"), last=Max("pk"), lower=Count("pk", filter=Q(lower_is_better=True))
        ),
    )


def digest(*state: object) -> str:
    return hashlib.sha256(json.dumps(state, sort_keys=True, default=str).encode()).hexdigest()


def _scores(waves: list[int]) -> list[object]:
    """Rescoring changes rows in place, so it takes sums over their values, not only counts."""
    # Whole numbers, whose sum does not depend on the order of the rows.
    weighted = Cast(F("value") * 10**8, BigIntegerField()) * (F("pk") % 1009 + 1)
    scores = AutomaticScore.objects.filter(response__wave__in=waves).values_list("metric", "source")
    labels = SafetyLabel.objects.filter(response__wave__in=waves).values_list("category", "source")
    return [
        sorted(map(str, scores.annotate(rows=Count("value"), total=Sum(weighted)))),
        sorted(map(str, labels.annotate(rows=Count("pk"), total=Sum("pk")))),
    ]


def _judgments(waves: list[int]) -> object:
    """Their fields are only ever filled in."""
    return Judgment.objects.filter(wave__in=waves).aggregate(
        rows=Count("pk"),
        answered=Count("pk", filter=~Q(status__in=UNFINISHED)),
        verdicts=Count("pk", filter=Q(verdict__gt="")),
        preferences=Count("pk", filter=Q(human__gt="")),
    )
