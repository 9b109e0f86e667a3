from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.audit.finding import find_audit
from evaluation.audit.traces import export_traces
from evaluation.common import cli
from evaluation.common.text import counted


class Command(cli.Command):
    help = "Write an audit's prompts, completions and parsed answers as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("audit", help="the audit's name")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")
        parser.add_argument("--seed", type=int, help="which sample (default: the first)")

    def handle(self, *args: Any, **options: Any) -> None:
        written = export_traces(find_audit(options["audit"]), options["out"], options["seed"])
        self.say(f"Wrote {counted(written, 'trace')} to {options['out']}.")
