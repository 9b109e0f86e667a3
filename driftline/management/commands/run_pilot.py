from argparse import ArgumentParser
from typing import Any

from driftline.runs.pilot import run_pilot
from evaluation.common import cli
from evaluation.common.text import counted
from evaluation.studies.finding import find_study
from ratings.calibration import calibration_status


class Command(cli.Command):
    help = "Collect a calibration set and give it to the raters. Resumes an unfinished one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")

    def handle(self, *args: Any, **options: Any) -> None:
        study = find_study(options["study"])
        if wave := run_pilot(study):
            responses = counted(wave.responses.count(), "response")
            self.say(f"Pilot {wave.number}: {responses} collected, and open for calibration.")
        else:
            self.say("No new calibration set is needed, so nothing was asked.")
        status = calibration_status(study)
        self.say(status.line)
        if status.next_step:
            self.say(f"Next: {status.next_step}")
