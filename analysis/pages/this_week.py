"""What the open waves need: what is done, who is behind, and the one next step."""

from dataclasses import dataclass
from typing import Any

from analysis.stored.open_weeks import hidden_weeks
from evaluation.common.text import counted
from evaluation.models import Study
from ratings.agreement.alpha import alpha_text
from ratings.closing.status import WaveStatus, study_status
from ratings.closing.status_text import STATES
from ratings.models import Meeting
from ratings.review.items import wave_progress

BEHIND = 0.25  # this much less of their tasks done than the rater who is furthest on


@dataclass(frozen=True)
class Step:
    text: str  # backticks enclose a command
    action: str = ""  # a form on the page that takes the step

    @property
    def parts(self) -> list[tuple[bool, str]]:
        return [(bool(n % 2), part) for n, part in enumerate(self.text.split("`"))]


def week_context(study: Study, week: int | None) -> dict[str, Any]:
    """Of the week asked for, else the earliest that is open, else the last."""
    waves = list(study.waves.weekly())
    unclosed = [wave for wave in waves if wave.closed_at is None]
    asked = [wave for wave in waves if wave.number == week]
    wave = next(iter(asked or unclosed or waves[-1:]), None)
    status = study_status(study, wave.number if wave else None)
    context: dict[str, Any] = {
        "calibration": status.calibration,
        "unclosed": unclosed,
        "wave": wave,
        "headline": "No wave has been run yet.",
        "step": Step(status.next_step),
        "raters": [{"rater": rater} for rater in _panel(study)],
    }
    if wave is None:
        return context
    (own,) = status.waves
    meeting = Meeting.objects.filter(wave=wave, ended_at=None).first()
    seats, review = own.seats, wave_progress(wave)
    done = seats.rated + seats.declined
    return context | {
        "status": own,
        "headline": f"Week {own.week} {STATES[own.state]}.",
        "step": _step(own, status.alpha_threshold, meeting) or context["step"],
        "meeting": meeting,
        "hidden": own.week in hidden_weeks(study),
        "alpha": alpha_text(own.agreement, status.alpha_threshold),
        "tallies": [
            ("Collected", own.responses.collected, own.responses.collected + own.responses.missing),
            ("Rated", done, done + seats.waiting + seats.vacant),
            *([("Safety labels reviewed", review.done, review.total)] if review.total else []),
            *((f"Judged by {j.judge}", j.judged, j.judged + j.missing) for j in own.judges),
        ],
        "raters": _raters(study, own),
    }


def _panel(study: Study) -> list[Any]:
    return list(study.raters.filter(revoked_at=None).exclude(user=None).order_by("number"))


def _raters(study: Study, status: WaveStatus) -> list[dict[str, Any]]:
    work = {r.name: (r.rated + r.declined, r.rated + r.declined + r.waiting) for r in status.raters}
    furthest = max((done / held for done, held in work.values()), default=0)
    return [
        {
            "rater": rater,
            "done": done,
            "held": held,
            "left": held - done,
            "behind": held > done and furthest - done / held >= BEHIND,
        }
        for rater in _panel(study)
        for done, held in [work.get(rater.name, (0, 0))]
    ]


def _step(status: WaveStatus, threshold: float, meeting: Meeting | None) -> Step | None:
    """Where the site can take the step itself. Otherwise it is that of `wave_status`."""
    seats, alpha = status.seats, status.agreement.alpha
    if status.state == "ready":
        return Step(f"Close week {status.week}. Its results then appear by themselves.", "close")
    if meeting and status.state == "blocked":
        return Step("Finish the meeting.", "meeting")
    if status.state == "blocked" and alpha is not None and alpha < threshold:
        return Step("Open a meeting, to agree the scores on which the raters differ.", "meeting")
    if status.state == "rating" and seats.waiting and not seats.vacant:
        slowest = max(status.raters, key=lambda rater: rater.waiting)
        left = f"{slowest.name} has {counted(slowest.waiting, 'task')} left".replace("`", "'")
        return Step(f"Ask the raters to finish: {left}. A dropout’s tasks can be reassigned below.")
    return None
