"""Warnings of a wave's number that is allowed, and more likely a typing error."""

from collections.abc import Collection
from datetime import datetime

from evaluation.common.text import counted
from evaluation.models import Study
from evaluation.waves.calendar import study_calendar
from evaluation.waves.scheduling import LAST_WEEK, following_week


def named_week_warning(study: Study, week: int | None, now: datetime) -> str:
    """For a new wave that is not today's, the next, or the one after a wave that is ahead."""
    if week is None or not 1 <= week <= LAST_WEEK or study.waves.weekly().filter(number=week):
        return ""
    due, following = study_calendar(study, now).week_at(now), following_week(study, now)
    if week > following and not study.waves.weekly().filter(number=week - 1):
        doubt = f"skips {counted(week - following, 'wave')}: the next is {following}"
    elif week < due:
        doubt = f"is in the past: today belongs to wave {due}"
    else:
        return ""
    return (
        f"Warning: --week {week} {doubt}. Today's answers will be filed under {week}. "
        "If that is a mistake, void_wave takes the wave out again."
    )


def imported_weeks_warning(name: str, weeks: Collection[int], now: datetime) -> str:
    """For an import that takes a number which run_wave has yet to collect."""
    study = Study.objects.filter(name=name).first()
    if study is None or not study.design.models:
        return ""
    waves = study.waves.weekly()
    if not (study.design.schedule.start_date or waves.filter(imported=False).exists()):
        return ""  # its calendar will begin after whatever is imported
    due = max(1, study_calendar(study, now).week_at(now))
    taken = sorted({week for week in weeks if week >= due} - {wave.number for wave in waves})
    if not taken:
        return ""
    return (
        f"Warning: this import takes {study.wave_names.several(taken)}, which run_wave has yet to "
        "collect and then cannot. If that is a mistake, undo_import takes it back."
    )
