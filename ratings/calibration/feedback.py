"""What a rater is told about calibration: why they wait, and where they differed."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from evaluation.models import Wave
from ratings.access import rater_required
from ratings.blinding import BlindResponse, blind_response
from ratings.calibration.clearance import (
    Outcome,
    Purpose,
    is_required,
    may_rate,
    open_set,
    rounds_of,
)
from ratings.calibration.verdicts import panel_consensus, scores_of
from ratings.models import CalibrationRound, Rater, Task
from ratings.tasks.notices import Notice


@dataclass(frozen=True)
class Difference:
    item: BlindResponse
    own: int
    panel: int
    own_meaning: str
    panel_meaning: str

    @property
    def domain(self) -> str:
        return self.item.domain.replace("_", " ")


def calibration_notice(rater: Rater) -> Notice | None:
    study = rater.study
    if not is_required(study):
        return None
    if may_rate(study, [rater]):
        return Notice("You have passed calibration.", "") if _has_just_passed(rater) else None
    has_tasks = rater.tasks.filter(state=Task.State.OPEN, wave__frozen_at=None).exists()
    if _failed_check(rater):
        then = "score another set" if has_tasks else "wait for your study's lead to add another set"
        text = f"Your calibration did not match the panel's. See where you differed, then {then}."
        return Notice(text, reverse("ratings:calibration"))
    current = open_set(study)
    if has_tasks:
        text = "These are calibration tasks, to check that raters read the rubric alike."
    elif current and current.purpose == Purpose.PANEL and current.wave.rating_opened_at:
        text = "You have finished calibrating. Rating starts when the others have, if you agree."
    elif rounds_of(study).filter(outcome=Outcome.FAILED, raters=rater).exists():
        text = (
            "The panel's calibration scores were too far apart. Your study's lead will arrange a "
            "discussion, and then a fresh set."
        )
    else:
        text = "Rating starts with a short calibration set, which is not ready yet."
    return Notice(text, "")


@require_safe
@rater_required
def differences_page(request: HttpRequest) -> HttpResponse:
    rater: Rater = request.rater  # type: ignore[attr-defined]
    check = _failed_check(rater)
    context = {
        "failed": check is not None,
        "differences": _differences(check, rater) if check else [],
        "criterion": rater.study.design.rating.primary_criterion.replace("_", " "),
    }
    return render(request, "ratings/calibration.html", context)


def _has_just_passed(rater: Rater) -> bool:
    at_work = rater.tasks.filter(wave__kind=Wave.Kind.WEEKLY, revision__gt=0)
    return rater.calibration_rounds.filter(outcome=Outcome.PASSED).exists() and not at_work.exists()


def _failed_check(rater: Rater) -> CalibrationRound | None:
    """Only a set that is over for this rater may show the panel's scores."""
    if hasattr(rater, "participant"):  # who could pass them on to the next to be screened
        return None
    return rater.checks.filter(outcome=Outcome.FAILED).order_by("wave__number").last()


def _differences(check: CalibrationRound, rater: Rater) -> list[Difference]:
    """Widest first, and otherwise in the rater's own random order."""
    own, panel = scores_of(check.wave, rater), panel_consensus(check.source)
    differing = [pk for pk in own if panel.get(pk, own[pk]) != own[pk]]
    tasks = check.wave.tasks.filter(response__in=differing).select_related("response__prompt")
    primary = rater.study.design.rating.primary_criterion
    found = []
    for task in tasks.order_by("position"):
        item = blind_response(task.response, rater.study)
        levels = next(each.levels for each in item.criteria if each.name == primary)
        meaning = {level.score: level.description for level in levels}
        mine, theirs = own[task.response_id], panel[task.response_id]
        found.append(Difference(item, mine, theirs, meaning[mine], meaning[theirs]))
    return sorted(found, key=lambda each: -abs(each.own - each.panel))
