"""Where a study stands, and the one thing to do next. It shows no score of any model."""

from dataclasses import dataclass
from typing import Literal

from django.utils import timezone

from evaluation.common.text import counted
from evaluation.grader.planning import grades_of
from evaluation.grader.tally import GradeTally, grade_tally
from evaluation.judge.tally import JudgeTally, judge_tallies
from evaluation.models import Study, Wave
from evaluation.running.job import UNFINISHED
from evaluation.signals import study_signals
from evaluation.signals.measures import Signals
from evaluation.studies.advice import Advice, by_command
from ratings.agreement.alpha import Agreement
from ratings.assignment.panel import has_panel, needs_ratings
from ratings.calibration.status import CalibrationStatus, calibration_status
from ratings.closing.close import closing_step, find_wave
from ratings.closing.gates import Finding, findings
from ratings.closing.wave_facts import (
    Bridge,
    RaterProgress,
    Responses,
    Seats,
    WaveFacts,
    wave_facts,
)
from ratings.models import Waiver
from ratings.recruiting.leaving import release_abandoned

State = Literal["collecting", "rating", "ready", "blocked", "closed"]


@dataclass(frozen=True)
class WaveStatus:
    week: int
    state: State
    imported: bool
    responses: Responses
    masked_responses: int | None  # None, like the signals, where the texts were not read
    seats: Seats
    bridge: Bridge
    raters: list[RaterProgress]
    agreement: Agreement
    signals: list[Signals] | None
    judges: list[JudgeTally]
    blockers: list[str]
    notes: list[str]
    waivers: dict[str, str]  # check -> reason
    next_step: str | None  # None once closed, or imported into a study with no panel
    grades: GradeTally | None = None


@dataclass(frozen=True)
class StudyStatus:
    study: str
    simulated: bool
    panel: bool
    criterion: str
    alpha_threshold: float
    calibration: CalibrationStatus
    waves: list[WaveStatus]
    next_step: str


def study_status(study: Study, week: int | None = None, *, texts: bool = True) -> StudyStatus:
    """Every weekly wave, or one week's. `dataclasses.asdict` of it is `wave_status --json`.

    Without `texts` it leaves out the two parts that read every response: signals and masking.
    """
    chosen = list(study.waves.weekly()) if week is None else [find_wave(study, week)]
    release_abandoned(study)
    signals = study_signals(study, week) if texts else None
    panel = has_panel(study)
    waves = [_wave_status(wave_facts(wave), signals, panel) for wave in chosen]
    # Collecting has a deadline, so it comes before an earlier week's rating.
    by_urgency = sorted(waves, key=lambda wave: wave.state != "collecting")
    step = next((wave.next_step for wave in by_urgency if wave.next_step), None)
    rating, calibration = study.design.rating, calibration_status(study)
    return StudyStatus(
        study=study.name,
        simulated=study.simulated,
        panel=panel,
        criterion=rating.primary_criterion,
        alpha_threshold=rating.alpha_threshold,
        calibration=calibration,
        waves=waves,
        next_step=step or _between_waves(study, calibration, panel),
    )


def _wave_status(facts: WaveFacts, signals: list[Signals] | None, panel: bool) -> WaveStatus:
    wave, found = facts.wave, findings(facts)
    blockers = [] if wave.closed_at else [finding for finding in found if finding.check]
    state, step = _state_and_step(facts, blockers)
    return WaveStatus(
        week=wave.number,
        state=state,
        imported=wave.imported,
        responses=facts.responses,
        masked_responses=None if signals is None else facts.masked_responses,
        seats=facts.seats,
        bridge=facts.bridge,
        raters=facts.raters,
        agreement=facts.agreement,
        signals=signals and [each for each in signals if each.week == wave.number],
        judges=judge_tallies(wave),
        blockers=[finding.text for finding in blockers],
        notes=[finding.text for finding in found if not finding.check],
        waivers=dict(wave.waivers.order_by("kind").values_list("kind", "reason")),
        next_step=None if wave.imported and not panel else step,
        grades=grade_tally(wave),
    )


def _state_and_step(facts: WaveFacts, blockers: list[Finding]) -> tuple[State, str | None]:
    wave = facts.wave
    if wave.closed_at:
        return "closed", None
    state, step = _towards_closing(wave, blockers)
    if not (facts.responses.missing and _can_collect(wave)):
        return state, step
    missing = counted(facts.responses.missing, "missing response")
    collect = Advice(f"Collect the {missing}", by_command("run_wave", wave.study), ".")
    if wave.rating_opened_at is None:
        return "collecting", collect
    # A response may fail every time, and the wave need not wait out its window for it.
    them = "it" if facts.responses.missing == 1 else "them"
    return "collecting", Advice(collect, f" The wave can also go on without {them}. ", step)


def _towards_closing(wave: Wave, blockers: list[Finding]) -> tuple[State, str]:
    if not (wave.imported or needs_ratings(wave)):
        return "ready", Advice(f"Finish {wave}", by_command("run_wave", wave.study), ".")
    close = closing_step(wave, blockers)
    if not blockers:
        return "ready", Advice(f"Close {wave}", close, ".")
    way_on = blockers[0].way_on
    if blockers[0].check in (Waiver.Check.UNRATED, Waiver.Check.SAFETY):
        return "rating", way_on
    return "blocked", Advice(way_on, f" Or close {wave} as it is, and record why", close, ".")


def _can_collect(wave: Wave) -> bool:
    in_window = wave.window_ends_at is None or timezone.now() < wave.window_ends_at
    return in_window and not wave.imported and wave.frozen_at is None


def _between_waves(study: Study, calibration: CalibrationStatus, panel: bool) -> str:
    waves, run = study.waves.weekly(), by_command("run_wave", study)
    if not waves.exists():
        if study.design.models:
            return calibration.next_step or Advice("Collect the first wave", run, ".")
        return Advice("Bring in responses", by_command("import_responses", study, "FILE"), ".")
    unfinished = waves if panel else waves.filter(imported=False)
    if unclosed := unfinished.filter(closed_at=None).first():
        see = by_command("wave_status", study, "--week", unclosed.number, words=": see ")
        return Advice(f"{unclosed.title} is still open", see, ".")
    if grades_of(study).filter(status__in=UNFINISHED).exists():
        return Advice("Collect the missing grades", by_command("run_grader", study), ".")
    if calibration.state == "joining" and calibration.next_step:
        return calibration.next_step
    later = Advice(" When the next wave is due, collect it", run, ".")
    results = Advice("See the results", by_command("analyze", study), ".")
    return Advice(results, later) if study.design.models else results
