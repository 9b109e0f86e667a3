from argparse import ArgumentParser
from typing import Any

from evaluation.studies.command_line import StudyCommand
from ratings.meetings.choosing import add_wave_arguments, find_meeting
from ratings.meetings.minutes import minutes_of, minutes_text


class Command(StudyCommand):
    help = "Print the minutes of a meeting."

    def add_options(self, parser: ArgumentParser) -> None:
        add_wave_arguments(parser, "the latest meeting's")

    def run(self, **options: Any) -> None:
        meeting = find_meeting(self.study, options["week"], options["pilot"])
        self.say(minutes_text(minutes_of(meeting)))
