from argparse import ArgumentParser
from typing import Any

from driftline.mistakes.change import Change, ChangeCommand
from driftline.mistakes.voiding import plan_voiding
from evaluation.models import Study


class Command(ChangeCommand):
    help = "Take a wave out of the calendar, the analyses and the raters' queues, with a reason."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--week", type=int, required=True, metavar="N", help="its number")
        parser.add_argument("--reason", required=True, help="why; the report and S6 give it")
        super().add_options(parser)

    def plan(self, study: Study, **options: Any) -> Change:
        return plan_voiding(study, options["week"], options["reason"])
