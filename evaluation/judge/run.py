"""Judging a wave: plan the comparisons, ask for the missing ones, read the replies."""

from dataclasses import dataclass

from evaluation.common.progress import Progress
from evaluation.common.text import counted
from evaluation.judge.asking import judge_jobs, read_replies
from evaluation.judge.identity import changes_of_judge, judge_under_study
from evaluation.judge.planning import plan_judging
from evaluation.judge.tally import JudgeTally, judge_tallies
from evaluation.models import Judgment, Wave
from evaluation.running.job import UNFINISHED
from evaluation.running.runner import run_jobs


@dataclass(frozen=True)
class JudgeRun:
    tally: JudgeTally
    problem: str  # why comparisons are missing, with the remedy; blank where none is


def judge_wave(wave: Wave) -> JudgeRun | None:
    """Start or resume. None where there is nothing to ask. A judge that fails raises nothing."""
    study, spec = wave.study, wave.study.design.judge
    if spec is None:
        return None
    plan_judging(wave)
    read_replies(study)  # those of a run that was killed
    own = wave.judgments.filter(judge__name=spec.name)
    if not (calls := own.filter(status__in=UNFINISHED).count()):
        return None
    with Progress() as progress:
        progress.note(f"Week {wave.number}: asking the judge for {counted(calls, 'comparison')}.")
        for warning in judge_under_study(study):
            progress.note(warning)
        stopped = run_jobs(judge_jobs(wave), progress)
        read_replies(study)
        for warning in changes_of_judge(wave, spec.name):
            progress.note(warning)
    tally = next(each for each in judge_tallies(wave) if each.judge == spec.name)
    if not tally.missing:
        return JudgeRun(tally, "")
    failed = own.filter(status=Judgment.Status.FAILED).values_list("error", flat=True)
    return JudgeRun(
        tally,
        f"Week {wave.number} lacks {counted(tally.missing, 'verdict')} of the judge {spec.name}: "
        f"{stopped.get(spec.name) or failed.first() or 'The run was stopped.'}\n"
        "Rating does not wait for them. After any change to the study file, run load_study. Then "
        "run run_wave again for the rest.",
    )
