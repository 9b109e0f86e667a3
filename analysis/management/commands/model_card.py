from argparse import ArgumentParser
from typing import Any

from analysis.audit.card_text import card_markdown
from analysis.audit.options import add_threshold
from analysis.audit.results import given_thresholds, read_audit
from evaluation.audit.finding import find_audit, find_checkpoint
from evaluation.common import cli


class Command(cli.Command):
    help = "Print a checkpoint's dated scores and drift, as Markdown for its model card."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("audit", help="the audit's name")
        parser.add_argument("checkpoint", help="the checkpoint's name or model id")
        parser.add_argument("--line", help="its line, where two lines share the name")
        parser.add_argument("--json", action="store_true", help="print the results as JSON")
        add_threshold(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.audit.cards import model_card

        audit = find_audit(options["audit"])
        checkpoint = find_checkpoint(audit, options["checkpoint"], options["line"])
        marks = dict(options["threshold"])
        if "" not in marks:  # a mark for every benchmark replaces all that were stored
            marks = given_thresholds(audit) | marks
        inputs = read_audit(audit, marks)
        card = model_card(inputs, checkpoint.line, checkpoint.generation)
        if options["json"]:
            self.say_json(card)
        else:
            self.say(card_markdown(card))
