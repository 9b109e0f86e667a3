import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.common import cli
from evaluation.starter.writing import write_starter_study


class Command(cli.Command):
    help = "Write a commented study file, rubrics and a bank of 240 prompts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        study_file, *others = write_starter_study(options["folder"])
        self.say(f"Wrote {study_file}, {' and '.join(path.name for path in others)}.")
        self.say(
            f"Next: name your models in it, then run load_study {shlex.quote(str(study_file))}"
        )
