from argparse import ArgumentParser
from typing import Any

from analysis.stored.updating import alert_if_configured
from evaluation.studies.command_line import StudyCommand
from ratings.closing.close import add_waiver_options, close_wave, wave_to_close
from ratings.closing.status import study_status
from ratings.closing.status_text import study_text
from ratings.models import Waiver


class Command(StudyCommand):
    help = "Freeze a wave's ratings and close it, or say what stands in the way."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--week", type=int, metavar="N", help="default: the earliest open one")
        add_waiver_options(parser, Waiver.Check.values)

    def run(self, **options: Any) -> None:
        waive = options["waive"]
        wave = wave_to_close(self.study, options["week"], waiving=bool(waive))
        closed_now = close_wave(wave, waive=waive, reason=options["reason"])
        status = study_status(self.study, wave.number)
        self.say(study_text(status, self.study.wave_names, closed_in_full=False))
        for warning in alert_if_configured(self.study):
            self.note(warning)
        if not closed_now:
            self.note(f"{wave.title} was already closed. Nothing was changed.")
            return
        for check in sorted(set(waive) - status.waves[0].waivers.keys()):
            self.note(f"The {check} check passed, so no waiver of it was recorded.")
