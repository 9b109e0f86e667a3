"""The steps of a wave. `run_wave` takes them in one process, and the workers share them out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from analysis.stored.updating import alert_if_configured, store_analysis
from evaluation.common.text import counted
from evaluation.grader.asking import grader_jobs, read_grades
from evaluation.grader.run import begin_grading
from evaluation.judge.asking import judge_jobs
from evaluation.judge.run import begin_judging, end_judging
from evaluation.models import Wave
from evaluation.running.job import Job
from evaluation.signals.shutdown import look_up_shutdowns
from evaluation.waves.assessment import assess_study
from evaluation.waves.collecting import missing_responses, response_jobs
from ratings.assignment.assigning import open_for_rating
from ratings.assignment.panel import needs_ratings
from ratings.closing.without_panel import close_collected_waves


@dataclass(frozen=True)
class Step:
    """Calls to models, and what follows once they are over. Both are safe to repeat.

    The names are those of jobs in the queue, so they must not change.
    """

    name: str
    jobs: Callable[[Wave], list[Job]]
    doing: str  # for progress, with {} for the number of calls
    noun: str
    then_name: str
    then: Callable[[Wave, bool], Iterator[str]]  # told if calls were due; yields warnings
    in_window: bool = False  # its calls end with the wave's window


def _after_responses(wave: Wave, asked: bool) -> Iterator[str]:
    if asked:
        look_up_shutdowns(wave)
    try:
        yield from assess_study(wave.study)
    finally:  # raters need neither scores nor the judge, whatever becomes of those
        # Earlier waves too: a run may have been killed between collecting and opening.
        for each in wave.study.waves.weekly().filter(imported=False, frozen_at=None):
            if needs_ratings(each) and each.responses.rateable().exists():
                open_for_rating(each)
    for closed in close_collected_waves(wave.study):
        if lack := missing_responses(closed).count():
            yield f"Closed {closed} without {counted(lack, 'response')}, as its window has ended."
    yield from begin_grading(wave.study)
    yield from begin_judging(wave)


def _after_grades(wave: Wave, asked: bool) -> Iterator[str]:
    read_grades(wave.study)
    return iter(())


def _after_verdicts(wave: Wave, asked: bool) -> Iterator[str]:
    yield from end_judging(wave)
    # A panel's analysis reads every rating, which no wave should wait for.
    if not wave.study.design.rating.raters_per_response:
        yield from store_analysis(wave.study)
    yield from alert_if_configured(wave.study)


COLLECT = Step(
    "collect", response_jobs, "collecting {}", "response", "after_responses", _after_responses, True
)
GRADE = Step("grade", grader_jobs, "grading {}", "answer", "after_grades", _after_grades)
JUDGE = Step(
    "judge", judge_jobs, "asking the judge for {}", "comparison", "after_verdicts", _after_verdicts
)
STEPS = (COLLECT, GRADE, JUDGE)
