from typing import Any

from driftline.runs.pilot import run_pilot
from evaluation.common.text import counted
from evaluation.studies.command_line import StudyCommand
from ratings.calibration.status import calibration_status


class Command(StudyCommand):
    help = "Collect a calibration set and give it to the raters. Resumes an unfinished one."

    def run(self, **options: Any) -> None:
        if wave := run_pilot(self.study):
            responses = counted(wave.responses.count(), "response")
            self.say(f"Pilot {wave.number}: {responses} collected, and open for calibration.")
        else:
            self.say("No new calibration set is needed, so nothing was asked.")
        status = calibration_status(self.study)
        self.say(status.line)
        if status.next_step:
            self.say(f"Next: {status.next_step}")
