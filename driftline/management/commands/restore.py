from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.common import cli
from evaluation.models import Audit, Study
from evaluation.storage.backups import restore_backup


class Command(cli.Command):
    help = "Put a backup's data into this site, on SQLite or PostgreSQL. Stop the server first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that backup wrote")
        parser.add_argument("--force", action="store_true", help="replace the data that is here")

    def handle(self, *args: Any, **options: Any) -> None:
        kept = restore_backup(options["file"], force=options["force"])
        self.say(f"Restored {options['file']}.")
        for kind, model in (("Studies", Study), ("Audits", Audit)):
            names = model.objects.order_by("pk").values_list("name", flat=True)
            self.say(f"{kind}: {', '.join(names) or 'none'}")
        if kept:
            self.say(f"The data that it replaced is in {kept}.")
        for study in Study.objects.order_by("pk"):
            if any(each.get("provider") == "python" for each in study.settings.get("models", ())):
                self.note(f"{study.name} names a Python function. To let it run, run load_study.")
        self.note("Start the server and the workers anew, so that they read the restored secret.")
