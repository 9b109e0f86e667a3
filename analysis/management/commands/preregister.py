from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from evaluation.common.text import minute
from evaluation.studies.command_line import StudyCommand
from evaluation.studies.preregistration import preregister
from ratings.assignment.panel import has_panel


class Command(StudyCommand):
    help = "Freeze a study's plan under one hash, and write it for a registry."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--out", type=Path, metavar="FOLDER", help="default: under plans/ in the data folder"
        )

    def run(self, **options: Any) -> None:
        from analysis.supplement.plan import write_plan

        with transaction.atomic():  # a plan that cannot be written is not frozen
            frozen, just_now = preregister(self.study, panel=has_panel(self.study))
            usual = settings.DATA_FOLDER / "plans" / f"{self.study.name}-{frozen.sha256[:8]}"
            paths = write_plan(frozen, options["out"] or usual)
        verb = "is frozen as of" if just_now else "was already frozen on"
        self.say(f"The plan of {self.study} {verb} {minute(frozen.created_at)} UTC.")
        self.say(f"SHA-256: {frozen.sha256}")
        self.say("\n".join(map(str, paths)))
        self.note("Deposit these files in a registry. From now on, a change needs --amend REASON.")
        if frozen.weeks_collected:
            self.note("Some waves were collected before this, and every report will say so.")
