from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from analysis.management.commands.analyze import ALARMED
from driftline.runs.canary import run_canary, send_canary_alerts
from evaluation.canary.estimate import estimate_text
from evaluation.common.errors import UserError
from evaluation.common.interrupts import interruptible
from evaluation.common.text import listed, printable
from evaluation.studies.command_line import StudyCommand


class Command(StudyCommand):
    help = f"Ask each model a few one-token probes. Exits with {ALARMED} on confirming a change."

    def add_options(self, parser: ArgumentParser) -> None:
        add = parser.add_mutually_exclusive_group().add_argument
        add("--json", action="store_true", help="print the verdicts as JSON")
        add("--dry-run", action="store_true", help="show a year's cost; call and store nothing")

    def run(self, **options: Any) -> None:
        if options["dry_run"]:
            self.say(estimate_text(self.study))
            return
        with interruptible():
            verdicts = run_canary(self.study)
        if options["json"]:
            models = [
                {"model": v.run.model, "status": v.status, "calls": v.calls, "sentence": v.sentence}
                for v in verdicts
            ]
            self.say_json({"models": models})
        else:
            self.say("\n".join(f"{v.status:<8}  {v.sentence}" for v in verdicts))
        for warning in send_canary_alerts(self.study):
            self.note(warning)
        if changed := [v.run.model for v in verdicts if v.status == "changed"]:
            said = f"{listed(changed)} changed. To see whether for the worse, run a wave."
            raise CommandError(printable(said), returncode=ALARMED)
        if failed := [v.run.model for v in verdicts if v.status == "failed"]:
            raise UserError(f"The canary could not read {listed(failed)}.")
