"""Which wave a meeting command is about."""

from argparse import ArgumentParser

from evaluation.common.errors import UserError
from evaluation.common.text import comma_list
from evaluation.models import Study, Wave
from evaluation.studies.command_line import command_line
from ratings.closing.close import find_wave
from ratings.models import Meeting


def add_wave_arguments(parser: ArgumentParser, default: str) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--week", type=int, metavar="N", help=f"default: {default}")
    which.add_argument("--pilot", type=int, metavar="N", help="a round of calibration instead")


def wave_to_discuss(study: Study, week: int | None, pilot: int | None) -> Wave:
    """The wave asked for, else the only open week, else the last pilot before the first week."""
    if wave := _named_wave(study, week, pilot):
        return wave
    unclosed = list(study.waves.weekly().filter(closed_at=None))
    if len(unclosed) > 1:
        # A freeze cannot be undone, so it is never a guess.
        weeks = ", ".join(str(wave.number) for wave in unclosed)
        units = study.wave_names.units.capitalize()
        raise UserError(f"{units} {weeks} are open. Say with --week which one the meeting is for.")
    if unclosed:
        return unclosed[0]
    if not study.waves.weekly().exists() and (
        wave := study.waves.filter(voided_at=None).order_by("number").last()
    ):
        return wave
    raise UserError(f"{study.name} has no open wave. See {command_line('wave_status', study)}.")


def find_meeting(study: Study, week: int | None, pilot: int | None) -> Meeting:
    """The meeting of the wave asked for, else the study's latest."""
    meetings = Meeting.objects.filter(wave__study=study, wave__voided_at=None).order_by("opened_at")
    wave = _named_wave(study, week, pilot)
    if meeting := (meetings.filter(wave=wave) if wave else meetings).last():
        return meeting
    raise UserError(
        f"{study.name} has had no meeting{f' on {wave}' if wave else ''}. "
        f"Open one with {command_line('open_meeting', study)}."
    )


def _named_wave(study: Study, week: int | None, pilot: int | None) -> Wave | None:
    if pilot is None:
        return None if week is None else find_wave(study, week)
    return find_pilot(study, pilot)


def find_pilot(study: Study, pilot: int) -> Wave:
    rounds = {wave.number: wave for wave in study.waves.filter(kind=Wave.Kind.PILOT)}
    if pilot not in rounds:
        raise UserError(
            f"{study.name} has no pilot {pilot}. Its pilots: {comma_list(sorted(rounds))}."
        )
    return rounds[pilot]
