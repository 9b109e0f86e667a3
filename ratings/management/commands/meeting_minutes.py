from argparse import ArgumentParser
from typing import Any

from evaluation.common import cli
from evaluation.studies.finding import find_study
from ratings.meetings.choosing import add_wave_arguments, find_meeting
from ratings.meetings.minutes import minutes_of, minutes_text


class Command(cli.Command):
    help = "Print the minutes of a meeting."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_wave_arguments(parser, "the latest meeting's")

    def handle(self, *args: Any, **options: Any) -> None:
        meeting = find_meeting(find_study(options["study"]), options["week"], options["pilot"])
        self.say(minutes_text(minutes_of(meeting)))
