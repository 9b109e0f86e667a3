from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from evaluation.studies.command_line import StudyCommand
from ratings.closing.status import study_status
from ratings.closing.status_text import study_text


class Command(StudyCommand):
    help = "Show what each wave has collected and rated, the raters' agreement, and the next step."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--week", type=int, metavar="N", help="only this week, in full")
        parser.add_argument("--json", action="store_true", help="print one JSON document")

    def run(self, **options: Any) -> None:
        status = study_status(self.study, options["week"])
        if options["json"]:
            self.say_json(asdict(status))
        else:
            self.say(
                study_text(
                    status, self.study.wave_names, closed_in_full=options["week"] is not None
                )
            )
