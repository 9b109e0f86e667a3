from argparse import ArgumentParser
from typing import Any

from driftline.mistakes.change import Change, ChangeCommand
from driftline.mistakes.undoing import plan_undo
from evaluation.models import Study


class Command(ChangeCommand):
    help = "Take back the study's last import of responses, ratings, judgments or scores."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--amend",
            default="",
            metavar="REASON",
            help="why it may change a closed wave or a preregistered plan",
        )
        super().add_options(parser)

    def plan(self, study: Study, **options: Any) -> Change:
        return plan_undo(study, options["amend"])
