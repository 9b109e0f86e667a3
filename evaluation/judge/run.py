"""Judging a wave: planning the comparisons before the calls, and reading the replies after."""

from dataclasses import dataclass

from evaluation.common.text import counted
from evaluation.judge.asking import read_replies, unread_replies
from evaluation.judge.identity import changes_of_judge, judge_under_study
from evaluation.judge.planning import plan_judging
from evaluation.judge.tally import JudgeTally, judge_tallies
from evaluation.models import Judgment, Wave
from evaluation.running.job import UNFINISHED


@dataclass(frozen=True)
class JudgeRun:
    tally: JudgeTally
    problem: str  # why comparisons are missing, with the remedy; blank where none is


def begin_judging(wave: Wave) -> list[str]:
    """Plan what the judge is to be asked, if the study has one. Returns warnings."""
    if (spec := wave.study.design.judge) is None:
        return []
    plan_judging(wave)
    waiting = wave.judgments.filter(judge__name=spec.name, status__in=UNFINISHED)
    return list(judge_under_study(wave.study)) if waiting.exists() else []


def end_judging(wave: Wave) -> list[str]:
    """Read the new replies, those of a killed run too. Returns warnings."""
    spec = wave.study.design.judge
    if spec is None or not unread_replies(wave.study).exists():
        return []
    read_replies(wave.study)
    return list(changes_of_judge(wave, spec.name))


def judge_run(wave: Wave, name: str, why_stopped: str) -> JudgeRun:
    """What came of asking the judge of this name."""
    tally = next(each for each in judge_tallies(wave) if each.judge == name)
    if not tally.missing:
        return JudgeRun(tally, "")
    failed = wave.judgments.filter(judge__name=name, status=Judgment.Status.FAILED)
    cause = why_stopped or failed.values_list("error", flat=True).first() or "The run was stopped."
    return JudgeRun(
        tally,
        f"{wave.title} lacks {counted(tally.missing, 'verdict')} of the judge {name}: "
        f"{cause}\n"
        "Nothing waits for them. After any change to the study file, run load_study. Then "
        "run run_wave again for the rest.",
    )
