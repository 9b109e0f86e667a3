from argparse import ArgumentParser
from typing import Any

from driftline.runs.weekly import run_grader, wave_to_grade
from evaluation.common.errors import UserError
from evaluation.common.interrupts import interruptible
from evaluation.studies.advice import Advice, by_command
from evaluation.studies.command_line import StudyCommand
from evaluation.waves.estimate_text import estimate_text
from evaluation.waves.estimates import estimate_grading


class Command(StudyCommand):
    help = (
        "Have the study's grader score the answers that lack a grade, such as imported ones. "
        "run_wave does this too. Run again to resume."
    )

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--dry-run",
            action="store_true",
            help="show the calls, tokens and cost; call and store nothing",
        )

    def run(self, **options: Any) -> None:
        if options["dry_run"]:
            self.say(estimate_text(estimate_grading(wave_to_grade(self.study))))
            return
        with interruptible():
            run = run_grader(self.study)
        self.say(run.summary)
        if run.problem:
            raise UserError(run.problem)
        self.say(Advice("Next: See the verdicts", by_command("analyze", self.study), "."))
