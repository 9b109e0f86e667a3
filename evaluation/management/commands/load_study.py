import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.common import cli
from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.studies.loading import load_file


class Command(cli.Command):
    help = "Load a study file with the files that it names. Run it again after an edit."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--amend", default="", metavar="REASON", help="why a study under way is changing"
        )
        parser.add_argument(
            "--rename",
            nargs=2,
            action="append",
            default=[],
            metavar=("OLD", "NEW"),
            help="the file's model NEW continues the series of OLD; needs --amend",
        )
        cli.add_encoding_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        renames = dict(options["rename"])
        if len(renames) < len(options["rename"]):
            raise UserError("--rename gives one model two new names. Keep one.")
        study, notes = load_file(options["file"], options["amend"], renames)
        for note in notes:
            self.note(note)
        models = len(study.design.models)
        retired = study.prompts.filter(retired=True).count()
        prompts = counted(study.prompts.count() - retired, "prompt")
        self.say(
            f"Loaded {study.name}: {prompts}{f' and {retired} retired' if retired else ''}, "
            f"{counted(models, 'model')}. Bank SHA-256: {study.bank_hash()}"
        )
        name = shlex.quote(study.name)
        if models:
            self.say(f"Next: run_wave {name}")
        elif study.design.grader and study.waves.exists():
            self.say(f"Next: run_grader {name}")
        else:
            self.say(f"Next: import_responses {name} FILE")
