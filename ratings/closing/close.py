"""Closing a wave: the checks, the lead's waivers, and the freeze."""

from argparse import ArgumentParser
from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from evaluation.common.errors import UserError
from evaluation.models import Study, Wave
from evaluation.studies.advice import Advice, Step, by_command, terminal_only
from ratings.closing.gates import Finding, findings
from ratings.closing.wave_facts import record_closing, wave_facts
from ratings.meetings.agenda import end_meeting
from ratings.models import Waiver

MAX_REASON_LENGTH = 2000


def find_wave(study: Study, week: int) -> Wave:
    waves = {wave.number: wave for wave in study.waves.weekly()}
    if week in waves:
        return waves[week]
    known = (
        f"Its {study.wave_names.units} are: {', '.join(map(str, waves))}."
        if waves
        else _first_wave_hint(study)
    )
    raise UserError(Advice(f"{study.name} has no {study.wave_names.unit} {week}. ", known))


def wave_to_close(study: Study, week: int | None, *, waiving: bool) -> Wave:
    """The week asked for, else the earliest open one, else the last."""
    if week is not None:
        return find_wave(study, week)
    waves = list(study.waves.weekly())
    if not waves:
        raise UserError(Advice(f"{study.name} has no wave to close. ", _first_wave_hint(study)))
    unclosed = [wave for wave in waves if wave.closed_at is None]
    if waiving and len(unclosed) > 1:
        # Otherwise the same command, run twice, would waive the next week too.
        weeks = ", ".join(str(wave.number) for wave in unclosed)
        units = study.wave_names.units.capitalize()
        raise UserError(f"{units} {weeks} are open. Say with --week which one the waiver is for.")
    return unclosed[0] if unclosed else waves[-1]


def close_wave(wave: Wave, *, waive: Collection[str] = (), reason: str = "") -> bool:
    """Freeze and close the wave. Returns False if it was closed already.

    Raises UserError with all that blocks it, and then stores nothing, not even a waiver.
    """
    reason = checked_reason(waive, reason, Waiver.Check.values)
    # One lock from the checks to the freeze: a rating is either counted here or refused.
    with transaction.atomic():
        wave = Wave.objects.select_for_update().get(pk=wave.pk)
        if wave.closed_at:
            return False
        found = findings(wave_facts(wave))
        if any(finding.check and finding.check not in waive for finding in found):
            raise UserError(_refusal(wave, found, waive))
        for check in _failed_checks(found):
            Waiver.objects.update_or_create(wave=wave, kind=check, defaults={"reason": reason})
        end_meeting(wave)
        wave.closed_at = timezone.now()
        wave.frozen_at = wave.frozen_at or wave.closed_at
        # The note may be published, so it leaves out the waived findings, which name raters.
        wave.closing_note = " ".join(finding.text for finding in found if not finding.check)
        wave.save(update_fields=["closed_at", "frozen_at", "closing_note"])
        record_closing(wave)
    return True


def closing_step(wave: Wave, found: list[Finding]) -> Step:
    """The step that closes the wave as it stands, with any waivers that this takes."""
    waivers = [word for check in _failed_checks(found) for word in ("--waive", check)]
    reason = ["--reason", "TEXT"] if waivers else []
    words = ": " if waivers else " with "
    return by_command(
        "close_wave", wave.study, "--week", wave.number, *waivers, *reason, words=words
    )


def _failed_checks(found: list[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.check for finding in found if finding.check))


def add_waiver_options(parser: ArgumentParser, checks: list[str]) -> None:
    add = parser.add_argument
    add("--waive", action="append", default=[], choices=checks, help="go on despite this check")
    add("--reason", default="", metavar="TEXT", help="recorded with the waiver")


def checked_reason(waive: Collection[str], reason: str, waivable: Collection[str]) -> str:
    """The text of --reason, which goes with --waive and never without."""
    reason = " ".join(reason.split())
    if waive and not reason:
        flag = terminal_only(" Add --reason TEXT.")
        raise UserError(Advice("A waiver is recorded with its reason, and none was given.", flag))
    if reason == "TEXT":
        raise UserError(
            Advice("Replace TEXT with your own reason", terminal_only(", in quotes"), ".")
        )
    if reason and not waive:
        checks = " or ".join(f"--waive {check}" for check in waivable)
        raise UserError(f"--reason belongs to a waiver. Add {checks}, or leave it out.")
    if len(reason) > MAX_REASON_LENGTH:
        raise UserError(f"The reason is too long. Keep it to {MAX_REASON_LENGTH:,} characters.")
    return reason


def _refusal(wave: Wave, found: list[Finding], waive: Collection[str]) -> Advice:
    return Advice(
        f"{wave.title} of {wave.study.name} cannot close yet. Nothing was changed.\n",
        *(finding.listed for finding in found if finding.check and finding.check not in waive),
        *(f"Note: {finding.text}\n" for finding in found if not finding.check),
        "To close it as it is, record why",
        closing_step(wave, found),
        ".",
    )


def _first_wave_hint(study: Study) -> Advice:
    return Advice("Collect one", by_command("run_wave", study), ".")
