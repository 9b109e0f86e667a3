import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.common import cli
from evaluation.common.text import listed
from evaluation.starter.writing import write_starter_study


class Command(cli.Command):
    help = (
        "Write a commented study file and a bank of 240 prompts. The quick start is "
        "init_study FOLDER --no-panel. Without that flag, people rate the answers as well."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--no-panel", action="store_true", help="tell a change from the answers alone"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        panel = not options["no_panel"]
        study_file, *others = write_starter_study(options["folder"], panel=panel)
        self.say(f"Wrote {listed([str(study_file), *(path.name for path in others)])}.")
        if panel:
            self.note("This study needs raters. For one that needs none, add --no-panel.")
        self.say(
            f"Next: name your models in it, then run load_study {shlex.quote(str(study_file))}"
        )
