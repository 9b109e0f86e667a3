"""What the open waves need: what is done, who is behind, and the one next step."""

from dataclasses import dataclass
from typing import Any

from analysis.pages.controls import meeting_button, on_site
from analysis.stored.open_weeks import hidden_weeks
from evaluation.common.text import counted
from evaluation.models import Study, Wave
from ratings.agreement.alpha import alpha_text
from ratings.assignment.panel import has_panel
from ratings.calibration.clearance import rounds_of
from ratings.calibration.status import CalibrationStatus
from ratings.closing.status import WaveStatus, study_status
from ratings.closing.status_text import state_text
from ratings.meetings.agenda import unsettled
from ratings.models import Meeting, Rater
from ratings.review.items import wave_progress

BEHIND = 0.25  # of their own tasks, by which a rater trails the one who has done most


@dataclass(frozen=True)
class RaterRow:
    rater: Rater
    rated: int = 0
    declined: int = 0
    left: int = 0
    excused: bool = False
    behind: bool = False

    @property
    def held(self) -> int:
        return self.rated + self.declined + self.left


def week_context(study: Study, week: int | None) -> dict[str, Any]:
    """Of the week asked for, else the earliest that is open, else the last."""
    waves = list(study.waves.weekly())
    panel = has_panel(study)
    unclosed = [wave for wave in waves if wave.closed_at is None and (panel or not wave.imported)]
    asked = [wave for wave in waves if wave.number == week]
    wave = next(iter(asked or unclosed or waves[-1:]), None)
    week = wave.number if wave else None
    status = study_status(study, week, texts=False)
    context: dict[str, Any] = {
        "week": week,
        "wave": wave,
        "panel": panel,
        "other_weeks": [each.number for each in unclosed if each != wave],
        "step": on_site(status.next_step, study, week),
        **_calibration(study, status.calibration, status.next_step, week),
    }
    if wave is None:
        raters = [RaterRow(rater) for rater in _invited(study)]
        return context | {"headline": "No wave has been run yet.", "raters": raters}
    (own,) = status.waves
    alpha = alpha_text(own.agreement, status.alpha_threshold)
    return context | {
        "status": own,
        "headline": _headline(wave, own, panel),
        "meeting": _meeting(wave, week),
        "hidden": week in hidden_weeks(study),
        "alpha": None if any(alpha in text for text in own.blockers + own.notes) else alpha,
        "tallies": _tallies(wave, own, panel),
        "raters": _raters(wave, own),
    }


def _headline(wave: Wave, status: WaveStatus, panel: bool) -> str:
    if status.state == "collecting" and not status.responses.pending:
        closable = "" if status.blockers or not panel else ", and can close as it is"
        return f"{wave.title} lacks {counted(status.responses.failed, 'response')}{closable}."
    return f"{wave.title} {state_text(status, panel)}."


def _tallies(wave: Wave, status: WaveStatus, panel: bool) -> list[tuple[str, int, int]]:
    responses, seats, review = status.responses, status.seats, wave_progress(wave)
    by_people = [
        ("Rated", seats.rated, seats.rated + seats.waiting + seats.vacant),
        *([("Safety labels reviewed", review.done, review.total)] if review.total else []),
    ]
    return [
        ("Collected", responses.collected, responses.collected + responses.missing),
        *(by_people if panel else []),
        *((f"Judged by {j.judge}", j.judged, j.judged + j.missing) for j in status.judges),
        *(("Graded", g.graded, g.graded + g.missing) for g in [status.grades] if g),
    ]


def _meeting(wave: Wave, week: int | None) -> dict[str, Any]:
    """The wave's meeting, if it has had one, and the way into one, if there is any."""
    held = Meeting.objects.filter(wave=wave).first()
    over = wave.closed_at or (held and not unsettled(held).exists())
    return {"wave": wave, "held": held, "button": None if over else meeting_button(wave, week)}


def _calibration(
    study: Study, status: CalibrationStatus, next_step: str, week: int | None
) -> dict[str, Any]:
    step = None if status.next_step and status.next_step in next_step else status.next_step
    sets = rounds_of(study).filter(newcomer=None, wave__rating_opened_at__isnull=False)
    pilots = [_meeting(round_.wave, week) for round_ in sets]
    return {
        "calibration": status,
        "calibration_step": on_site(step, study, week) if step else None,
        "pilots": [each for each in pilots if each["held"] or each is pilots[-1]],
    }


def _invited(study: Study) -> list[Rater]:
    return list(study.raters.filter(participant=None).exclude(user=None).order_by("number"))


def _raters(wave: Wave, status: WaveStatus) -> list[RaterRow]:
    """Work is compared by number. As a share, a dropout's is complete, and a helper's shrinks."""
    work = {each.name: (each.rated, each.declined, each.waiting) for each in status.raters}
    most = max((rated + declined for rated, declined, _ in work.values()), default=0)
    excused = set(wave.excusals.values_list("rater", flat=True))
    rows = []
    for rater in _invited(wave.study):
        rated, declined, left = work.get(rater.name, (0, 0, 0))
        trails = min(most - rated - declined, left)
        behind = bool(left) and not wave.frozen_at and trails >= BEHIND * (rated + declined + left)
        rows.append(RaterRow(rater, rated, declined, left, rater.pk in excused, behind))
    return rows
