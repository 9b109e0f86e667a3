from argparse import ArgumentParser
from functools import partial
from typing import Any

from evaluation.common.text import counted
from evaluation.storage.giving_way import giving_way
from evaluation.studies.command_line import StudyCommand, command_line
from ratings.access.invitations import find_rater
from ratings.assignment.reassigning import Reassigned, reassign, take_back
from ratings.models import Rater


class Command(StudyCommand):
    help = "Pass a rater's unrated tasks to the other raters, or to one of them."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the rater who cannot finish")
        parser.add_argument("--week", type=int, metavar="N", help="default: every open week")
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument("--to", metavar="NAME", help="who takes them, on top of their share")
        choice.add_argument("--undo", action="store_true", help="give the rater a share again")

    def run(self, **options: Any) -> None:
        rater = find_rater(self.study, options["name"])
        if options["undo"]:
            weeks = giving_way(partial(take_back, rater, week=options["week"]), self.note)
            names = self.study.wave_names
            lines = [f"{names.title(week)}: {rater.name} is no longer excused." for week in weeks]
            self.say("\n".join(lines) or f"{rater.name} was not excused. Nothing was changed.")
            return
        to = None if options["to"] is None else find_rater(self.study, options["to"])
        moves = giving_way(partial(reassign, rater, to=to, week=options["week"]), self.note)
        if not moves:
            self.say(f"{rater.name} has no unrated task. Nothing was changed.")
            return
        self.say("\n".join(_described(move, rater, to) for move in moves))
        if any(move.unplaced for move in moves):
            self.note(f"Invite a rater with {command_line('invite_rater', self.study, 'NAME')}.")
        revoke = command_line("revoke_rater", self.study, rater.name)
        self.note(f"{rater.name} gets tasks again in the next wave, unless you run {revoke}.")


def _described(move: Reassigned, rater: Rater, to: Rater | None) -> str:
    shares = {
        f"went to {to.name if to else ''}": move.handed_over,
        "went to the others": move.taken - move.handed_over - move.unplaced,
        "found no rater, since nobody may rate a response twice": move.unplaced,
    }
    where = "; ".join(f"{number:,} {fate}" for fate, number in shares.items() if number)
    title = rater.study.wave_names.title(move.week)
    return f"{title}: took {counted(move.taken, 'task')} from {rater.name}; {where}."
