from typing import Any

from driftline.doctor import examine
from evaluation.common import cli
from evaluation.common.errors import UserError
from evaluation.common.text import counted


class Command(cli.Command):
    help = "Check the database, keys, models, GPU and sandbox, and say what to fix."
    needs_database = False  # a database that fails is one of its findings

    def handle(self, *args: Any, **options: Any) -> None:
        faults = 0
        for finding in examine():
            self.say(f"{finding.state:<5} {finding.subject}. {finding.text}")
            faults += finding.state == "fix"
        if faults:
            raise UserError(f"{counted(faults, 'thing')} to fix.")
        self.say("Nothing to fix.")
