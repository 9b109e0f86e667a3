from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.common import cli
from evaluation.storage.backups import write_backup


class Command(cli.Command):
    help = "Write all the data to one file. Raters can go on working."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="such as driftline-backup.zip")
        parser.add_argument("--force", action="store_true", help="replace an earlier backup")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        write_backup(path, force=options["force"])
        self.say(f"Wrote {path} ({path.stat().st_size / 2**20:,.1f} MB).")
        self.note("It holds the raters' names and the site's secret, so keep it private.")
