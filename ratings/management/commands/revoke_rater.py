from argparse import ArgumentParser
from typing import Any

from evaluation.common import cli
from evaluation.studies.command_line import command_line
from evaluation.studies.finding import find_study
from ratings.access.invitations import find_rater, revoke_rater


class Command(cli.Command):
    help = "End a rater's access, and pass on their unrated tasks. Their ratings stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, **options: Any) -> None:
        study = find_study(options["study"])
        rater = find_rater(study, options["name"])
        if not revoke_rater(rater):
            self.say(f"The access of {rater.name} had already ended. Nothing was changed.")
            return
        self.say(f"The access of {rater.name} ({rater}) has ended. Their ratings stay.")
        self.note(
            "Unrated tasks went to the other raters where they could take them; "
            f"{command_line('wave_status', study)} shows any seat that is left vacant."
        )
