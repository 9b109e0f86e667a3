from argparse import ArgumentParser
from typing import Any

from evaluation.storage.giving_way import giving_way
from evaluation.studies.command_line import StudyCommand, command_line
from ratings.access.invitations import find_rater, revoke_rater


class Command(StudyCommand):
    help = "End a rater's access, and pass on their unrated tasks. Their ratings stay."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def run(self, **options: Any) -> None:
        rater = find_rater(self.study, options["name"])
        if not giving_way(lambda: revoke_rater(self.study.raters.get(pk=rater.pk)), self.note):
            self.say(f"The access of {rater.name} had already ended. Nothing was changed.")
            return
        self.say(f"The access of {rater.name} ({rater}) has ended. Their ratings stay.")
        self.note(
            "Unrated tasks went to the other raters where they could take them; "
            f"{command_line('wave_status', self.study)} shows any seat that is left vacant."
        )
