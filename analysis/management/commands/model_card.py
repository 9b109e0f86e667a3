from argparse import ArgumentParser
from typing import Any

from analysis.audit.options import add_threshold
from analysis.audit.results import read_audit
from analysis.typeset.markdown import as_markdown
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
        from analysis.audit.cards import card_document, model_card

        audit = find_audit(options["audit"])
        checkpoint = find_checkpoint(audit, options["checkpoint"], options["line"])
        inputs = read_audit(audit, dict(options["threshold"]))
        card = model_card(inputs, checkpoint.line, checkpoint.generation)
        if options["json"]:
            self.say_json(card)
        else:
            self.say(as_markdown(card_document(card), title_level=2))
