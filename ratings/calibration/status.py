"""Where calibration stands, for the lead."""

from dataclasses import dataclass
from typing import Literal

from django.db.models import Count

from evaluation.common.text import counted
from evaluation.models import Study
from evaluation.studies.advice import Advice, by_command
from ratings.agreement.alpha import ALL_EQUAL, Agreement, alpha_text
from ratings.calibration.clearance import (
    Clearance,
    Outcome,
    Purpose,
    clearance,
    open_set,
    rounds_of,
)
from ratings.calibration.rounds import SMALLEST_PANEL
from ratings.models import CalibrationRound, Consensus, Rater, Task

State = Literal["off", "waived", "needed", "collecting", "rating", "failed", "joining", "passed"]


@dataclass(frozen=True)
class CalibrationStatus:
    state: State
    line: str
    next_step: str | None  # None when nobody waits for calibration

    @property
    def holds_rating(self) -> bool:
        """Whether nobody may score weekly responses yet. While `joining`, only newcomers wait."""
        return self.state in ("needed", "collecting", "rating", "failed")


def calibration_status(study: Study) -> CalibrationStatus:
    rating = study.design.rating
    if not (rating.raters_per_response and rating.calibration_items):
        key = "calibration_items" if rating.raters_per_response else "raters_per_response"
        return CalibrationStatus("off", f"Calibration is off ({key} = 0).", None)
    if waiver := study.calibration_waivers.filter(rater=None).first():
        return CalibrationStatus("waived", f"Calibration is waived: {waiver.reason}", None)
    raters, current = clearance(study), open_set(study)
    passed = rounds_of(study).filter(outcome=Outcome.PASSED)
    panel_rounds = rounds_of(study).filter(purpose=Purpose.PANEL)
    if not raters.waiting and not current:
        if last := panel_rounds.filter(outcome=Outcome.PASSED).last():
            return CalibrationStatus("passed", _result(last), None)
        if raters.cleared:
            return CalibrationStatus("passed", "Each rater is calibrated or has a waiver.", None)
    if current:
        status = _under_way(current, raters)
    elif raters.waiting and passed.exists():
        status = _newcomers(study, raters.waiting)
    elif last := panel_rounds.filter(outcome=Outcome.FAILED).last():
        status = CalibrationStatus("failed", _result(last), _after_failure(last))
    else:
        status = CalibrationStatus("needed", "No calibration round has been run.", _new_set(study))
    if raters.cleared:
        line = f"Not yet calibrated: {_names(raters.waiting)}. {status.line}"
        return CalibrationStatus("joining", line, status.next_step)
    return status


def agreement_text(round_: CalibrationRound) -> str:
    """α of a round that has been judged."""
    threshold = round_.wave.study.design.rating.alpha_threshold
    return alpha_text(Agreement(**round_.agreement), threshold)


def _result(round_: CalibrationRound) -> str:
    study, text = round_.wave.study, agreement_text(round_)
    if round_.outcome == Outcome.FAILED:
        needed = study.design.rating.alpha_threshold
        return f"The panel missed α ≥ {needed:g} in calibration on {round_.wave}: {text}."
    line = f"The panel passed calibration on {round_.wave}: {text}."
    if round_.agreement["reason"] == ALL_EQUAL:
        line += " Nobody disagreed, but the set did not test the rest of the scale."
    return line


def _under_way(round_: CalibrationRound, raters: Clearance) -> CalibrationStatus:
    wave, study = round_.wave, round_.wave.study
    if wave.rating_opened_at is None:
        step: str = Advice("Finish it", by_command("run_pilot", study), ".")
        return CalibrationStatus("collecting", f"The calibration set, {wave}, is incomplete.", step)
    line, step = _unscored([round_])
    if round_.purpose == Purpose.PANEL and len(raters.waiting) < SMALLEST_PANEL:
        line = f"Calibration on {wave} needs two raters or more, and has {len(raters.waiting)}."
        invite = by_command("invite_rater", study, "NAME")
        step = Advice("Invite the panel", invite, ", or ", _waive(study))
    elif not step:
        line, step = (
            f"Scoring of {wave} has ended.",
            Advice("Go on", by_command("run_pilot", study), "."),
        )
    return CalibrationStatus("rating", line, step)


def _unscored(rounds: list[CalibrationRound]) -> tuple[str, str]:
    tasks = Task.objects.filter(
        wave__in=[each.wave for each in rounds], wave__frozen_at=None, state=Task.State.OPEN
    )
    left = dict(tasks.values_list("rater__name").annotate(Count("pk")).order_by("rater__name"))
    if not left:
        return "", ""
    counts = ", ".join(f"{name} has {counted(number, 'item')}" for name, number in left.items())
    revoke = by_command("revoke_rater", rounds[0].wave.study, "NAME")
    return (
        f"Calibration is under way: {counts} left.",
        Advice(
            f"Ask {', '.join(left)} to finish calibrating, or go on without a dropout", revoke, "."
        ),
    )


def _newcomers(study: Study, waiting: list[Rater]) -> CalibrationStatus:
    checks = list(rounds_of(study).filter(newcomer__in=waiting, outcome=Outcome.OPEN))
    busy = [check.newcomer for check in checks]
    idle = [rater for rater in waiting if rater not in busy]
    if not idle:
        return CalibrationStatus("rating", *_unscored(checks))
    lines = []
    for rater in idle:
        check = rater.checks.filter(outcome=Outcome.FAILED).order_by("wave__number").last()
        lines.append(
            f"{rater.name} did not match the panel's consensus: {agreement_text(check)}."
            if check
            else f"{rater.name} scored too little of the panel's set."
        )
    step = _new_set(study, "--rater", idle[0].name)
    return CalibrationStatus("failed", " ".join(lines), step)


def _after_failure(round_: CalibrationRound) -> str:
    wave, study = round_.wave, round_.wave.study
    discussed = Consensus.objects.filter(response__wave=wave).exists()
    if discussed or round_.agreement["alpha"] is None:
        return _new_set(study)
    return Advice(
        "Discuss the differences",
        by_command("open_meeting", study, "--pilot", wave.number),
        ", then start a fresh round",
        by_command("run_pilot", study),
        ".",
    )


def _new_set(study: Study, *whom: str) -> str:
    if study.design.models:
        pilot = by_command("run_pilot", study)
        return Advice("Collect a fresh calibration set", pilot, ", or ", _waive(study, *whom))
    return Advice(
        "Imported responses cannot serve as a calibration set, since discussing them would sway "
        "their ratings. Add [[models]] to the study file for run_pilot to call, or ",
        _waive(study, *whom),
    )


def _waive(study: Study, *whom: str) -> str:
    step = by_command("waive_calibration", study, *whom, "--reason", "TEXT")
    return Advice("skip calibration", step, ".")


def _names(raters: list[Rater]) -> str:
    return ", ".join(rater.name for rater in raters)
