"""Commands on a study: their common base, and their spelling for the user to type."""

import shlex
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.common import cli
from evaluation.models import Study
from evaluation.studies.finding import find_study


class StudyCommand(cli.Command):
    """Its first argument names the study. `add_options` adds the rest, and `run` does the work."""

    study: Study

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="the study's name")
        self.add_options(parser)

    def add_options(self, parser: ArgumentParser) -> None:
        """Most commands have some."""

    def handle(self, *args: Any, study: str, **options: Any) -> None:
        self.study = find_study(study)
        self.run(**options)

    def run(self, **options: Any) -> None:
        raise NotImplementedError


def program() -> str:
    """How this process was started, which is known to work in this installation."""
    script = Path(sys.argv[0])
    if script.name == "manage.py":
        return "python manage.py"
    as_module = script.parts[-2:] == ("driftline", "__main__.py")
    return "python -m driftline" if as_module else "driftline"


def command_line(command: str, study: Study, *arguments: object) -> str:
    """A command as the lead can paste it."""
    return f"`{program()} {shlex.join([command, study.name, *map(str, arguments)])}`"
