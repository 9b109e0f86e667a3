from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evaluation.common import cli
from evaluation.common.errors import UserError
from evaluation.common.text import counted

MOST_LISTED = 25


class Command(cli.Command):
    help = "Recompute a supplement's results from its files alone, and name what differs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--json", action="store_true", help="print every difference as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.supplement.verify import verify_supplement

        found = verify_supplement(options["folder"])
        study = found.study + " (simulated data)" * found.simulated
        for note in found.notes:
            self.note(note)
        if options["json"]:
            self.say_json(asdict(found))
        elif not found.differences:
            self.say(
                f"Verified {study}: {counted(found.files, 'file')} have their checksums, and "
                f"all {counted(found.numbers, 'number')} recompute from them."
            )
        if found.differences:
            listed = [f"  {each}" for each in found.differences[:MOST_LISTED]]
            if more := len(found.differences[MOST_LISTED:]):
                listed.append(f"  and {more:,} more, which --json lists")
            raise UserError("\n".join([f"The supplement of {study} does not verify:", *listed]))
