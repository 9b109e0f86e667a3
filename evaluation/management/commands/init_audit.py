import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.audit.audit_file import write_starter_audits
from evaluation.common import cli


class Command(cli.Command):
    help = "Write two commented audit files: a small one for a CPU, and the published grid."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        small, published = write_starter_audits(options["folder"])
        self.say(f"Wrote {small}, which runs on a CPU, and {published}, which needs a GPU.")
        self.say(f"Next: run_audit {shlex.quote(str(small))} --dry-run")
