"""Deciding what a run may collect now: a new wave, the rest of one, or nothing."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count

from django.db import transaction

from evaluation.common.errors import UserError
from evaluation.common.text import listed
from evaluation.models import Response, Study, Wave
from evaluation.waves.calendar import DAY, Calendar, study_calendar
from evaluation.waves.collecting import askable_prompts, missing_responses, plan_wave

LAST_WEEK = 1000


@dataclass(frozen=True)
class DueWave:
    wave: Wave | None
    deadline: datetime | None = None  # None: nothing may be collected, and the reason says why
    reason: str = ""
    blocked: bool = False  # an import holds its number, and lacks the answers that were due


@transaction.atomic
def plan_due_wave(study: Study, now: datetime, week: int | None = None) -> DueWave:
    """Find or plan the wave that is due. Naming a `week` overrides the calendar and the window."""
    if week is not None and week not in range(1, LAST_WEEK + 1):
        raise UserError(f"--week must be a whole number from 1 to {LAST_WEEK}, not {week!r}.")
    prompts = askable_prompts(study)
    calendar = study_calendar(study, now)
    latest = study.waves.weekly().filter(imported=False).order_by("started_at").last()
    in_turn = calendar.week_of_run(now, latest) if latest else calendar.week_at(now)
    number = week or _week_due(in_turn, latest, calendar, now)
    if number < 1:
        start = calendar.start_of(min(calendar.earlier, default=1))
        return DueWave(None, reason=f"The study starts on {start:%Y-%m-%d}.")
    wave = study.waves.weekly().filter(number=number).first() or Wave(study=study, number=number)
    if wave.pk and not _is_blank(wave):
        return _resume(wave, calendar, now, named=week is not None)
    if wave.pk:
        # A run that got no answer, for want of a key perhaps, must not use up the week's window.
        wave.responses.all().delete()
        wave.imported = False
    wave.started_at, wave.window_ends_at = now, calendar.window_end(number, now)
    wave.week_forced = number not in (in_turn, calendar.week_at(now))
    _set_period(wave, calendar)
    plan_wave(wave, prompts)
    return DueWave(wave, wave.window_ends_at)


def following_week(study: Study, now: datetime) -> int:
    """The first week after today's that has no wave. A stray number far ahead does not move it."""
    taken = set(study.waves.weekly().values_list("number", flat=True))
    today = max(0, study_calendar(study, now).week_at(now))
    return next(week for week in count(today + 1) if week not in taken)


def _set_period(wave: Wave, calendar: Calendar) -> None:
    """The first wave of a faster cadence ends the period before it early."""
    period = calendar.period(wave.number)
    wave.first_day, wave.last_day = period or (None, None)
    before = calendar.earlier.get(wave.number - 1)
    if period and before and before.days > period.days and before.last_day >= period.first_day:
        wave.study.waves.weekly().filter(number=wave.number - 1).update(
            last_day=period.first_day - DAY
        )


def _week_due(in_turn: int, latest: Wave | None, calendar: Calendar, now: datetime) -> int:
    """The one in turn, unless a wave begun in this period under another number is collecting."""
    if (
        latest
        and calendar.week_at(latest.started_at) == calendar.week_at(now)
        and _in_window(latest, now)
        and not latest.frozen_at
        and missing_responses(latest).exists()
    ):
        return latest.number
    return in_turn


def _in_window(wave: Wave, now: datetime) -> bool:
    return wave.window_ends_at is not None and now <= wave.window_ends_at


def _is_blank(wave: Wave) -> bool:
    answers = wave.responses.filter(status__in=(Response.Status.DONE, Response.Status.TEXTLESS))
    # Scores that were imported for today must not keep today's answers from being collected.
    imported = wave.imported and not wave.imported_scores.exists()
    return not (imported or wave.frozen_at or answers.exists())


def _models_lacking(wave: Wave) -> list[str]:
    """Those of the study file that have not answered every prompt."""
    prompts = wave.study.prompts.exclude(text="").count()
    answers = wave.responses.rateable()
    names = (spec.name for spec in wave.study.design.models)
    return [name for name in names if answers.filter(model__name=name).count() < prompts]


def _resume(wave: Wave, calendar: Calendar, now: datetime, *, named: bool) -> DueWave:
    if wave.imported and (lacking := _models_lacking(wave)):
        reason = (
            f"{wave.title} is imported, so nothing was asked, and it lacks answers of "
            f"{listed(lacking)}. To collect it, free its number with undo_import or void_wave."
        )
        return DueWave(wave, reason=reason, blocked=True)
    if wave.imported or wave.frozen_at or not missing_responses(wave).exists():
        state = "already collected"
        if wave.imported or wave.frozen_at:
            state = "imported" if wave.imported else "closed to new responses"
        following = following_week(wave.study, now)
        upcoming = f"Week {following}" if wave.study.wave_names.unit == "week" else "The next wave"
        return DueWave(
            wave,
            reason=f"{wave.title} is {state}, so nothing was asked. {upcoming} begins "
            f"on {calendar.start_of(following):%Y-%m-%d}; --week {following} collects it now.",
        )
    if _in_window(wave, now):
        return DueWave(wave, wave.window_ends_at)
    if not named:
        return DueWave(wave, reason=f"The window of {wave} is over, so nothing was asked.")
    wave.week_forced = True
    wave.save(update_fields=["week_forced"])
    return DueWave(wave, now + calendar.window)
