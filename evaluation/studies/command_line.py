"""Commands on a study: their common base, and their spelling for the user to type."""

import shlex
from argparse import ArgumentParser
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


def command_line(command: str, study: Study, *arguments: object) -> str:
    """A command as the lead can paste it."""
    return f"`{shlex.join(['driftline', command, study.name, *map(str, arguments)])}`"
