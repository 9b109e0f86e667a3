from argparse import ArgumentParser
from typing import Any

from evaluation.common import cli
from ratings.access.accounts import revoke
from ratings.access.invitations import find_lead


class Command(cli.Command):
    help = "End a lead's access to the dashboards."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, **options: Any) -> None:
        lead = find_lead(options["name"])
        if revoke(lead):
            self.say(f"The access of {lead.name} has ended.")
        else:
            self.say(f"The access of {lead.name} had already ended. Nothing was changed.")
