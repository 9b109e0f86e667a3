from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.studies.command_line import StudyCommand
from ratings.work.table import export_work

MAX_RATE = 10**6


class Command(StudyCommand):
    help = "Write each rater's tasks, active minutes, checks passed and pay, as CSV."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .csv file")
        parser.add_argument(
            "--hourly-rate", type=float, metavar="N", help="(default: the study file's hourly_rate)"
        )

    def run(self, **options: Any) -> None:
        given = options["hourly_rate"]
        if given is not None and not 0 < given <= MAX_RATE:
            raise UserError(f"Give --hourly-rate a number above 0 and up to {MAX_RATE:,}.")
        rate = given or self.study.design.recruiting.hourly_rate
        work = export_work(self.study, options["out"], rate)
        raters = counted(len(work), "rater") + " (simulated study)" * self.study.simulated
        self.say(
            f"Wrote the work of {raters} to {options['out']}: "
            f"{counted(sum(each.tasks for each in work), 'task')} in "
            f"{sum(each.seconds for each in work) / 60:,.1f} active minutes."
        )
        if rate:
            self.say(f"At {rate:g} an hour, the pay is {sum(e.pay(rate) for e in work):,.2f}.")
        else:
            self.say("For each rater's pay, add --hourly-rate.")
        if untimed := sum(each.untimed for each in work):
            self.say(
                f"No time is known for {counted(untimed, 'task')}, so minutes and pay lack it."
            )
        if any(hasattr(each.rater, "participant") for each in work):
            self.say("The file holds participants' ids. Do not publish it.")
