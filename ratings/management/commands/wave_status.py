from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from evaluation.common import cli
from evaluation.studies.finding import find_study
from ratings.closing.status import study_status
from ratings.closing.status_text import study_text


class Command(cli.Command):
    help = "Show what each wave has collected and rated, the raters' agreement, and the next step."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("--week", type=int, metavar="N", help="only this week, in full")
        parser.add_argument("--json", action="store_true", help="print one JSON document")

    def handle(self, *args: Any, **options: Any) -> None:
        status = study_status(find_study(options["study"]), options["week"])
        if options["json"]:
            self.say_json(asdict(status))
        else:
            self.say(study_text(status, closed_in_full=options["week"] is not None))
