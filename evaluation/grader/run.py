"""What to tell the lead before the grader is asked, and after. It shows no score."""

from dataclasses import dataclass

from evaluation.common.text import counted
from evaluation.design.grader_spec import ServiceGrader
from evaluation.grader.planning import grades_of, plan_grading, ungraded
from evaluation.grader.tally import GradeTally, grade_tally
from evaluation.models import Grade, Study, Wave
from evaluation.running.job import UNFINISHED


@dataclass(frozen=True)
class GraderRun:
    summary: str
    problem: str  # why grades are missing, with the remedy; blank where none is


def begin_grading(study: Study) -> list[str]:
    """Plan what the grader is to be asked, if the study has one. Returns warnings."""
    if study.design.grader is None:
        return []
    plan_grading(study)
    late = list(ungraded(study).values_list("wave__number", flat=True))
    if not late:
        return []
    return [
        f"Not graded: {counted(len(late), 'answer')} of {study.wave_names.several(set(late))} that "
        "came after a later wave was graded. To grade them, import all waves into a new study."
    ]


def grader_run(wave: Wave, name: str, why_stopped: str) -> GraderRun:
    """What came of asking the grader of this name, up to and including this wave."""
    grades = grades_of(wave.study)
    tally = grade_tally(wave) or GradeTally(0, 0, 0)
    summary = (
        f"Grader {name}: {tally.graded:,} of {counted(tally.graded + tally.missing, 'answer')} "
        f"{wave.study.wave_names.when(wave.number)}, {tally.unreadable:,} unreadable."
    )
    if missing := grades.filter(status__in=UNFINISHED).count():
        failed = grades.filter(status=Grade.Status.FAILED).values_list("error", flat=True)
        return GraderRun(
            summary,
            f"The study lacks {counted(missing, 'grade')} of the grader {name}: "
            f"{why_stopped or failed.first() or 'The run was stopped.'}\n"
            "After any change to the study file, run load_study. Then run run_grader for the rest.",
        )
    if 2 * tally.unreadable > tally.graded:
        is_served = isinstance(wave.study.design.grader, ServiceGrader)
        schema = ", set json_schema = true," * is_served
        return GraderRun(
            summary,
            f"Most replies of the grader {name} hold no full set of scores, and count as missing. "
            f"Under [grader], raise max_tokens{schema} or name a stronger model.",
        )
    return GraderRun(summary, "")
