from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from evaluation.common.text import counted
from evaluation.studies.command_line import StudyCommand
from ratings.agreement.divergence import adjudication
from ratings.closing.close import add_waiver_options, checked_reason
from ratings.meetings.choosing import add_wave_arguments, wave_to_discuss
from ratings.meetings.opening import open_meeting
from ratings.models import Waiver


class Command(StudyCommand):
    help = "Freeze a wave's ratings and print the link to a meeting on its divergent responses."

    def add_options(self, parser: ArgumentParser) -> None:
        add_wave_arguments(parser, "the open one")
        parser.add_argument(
            "--range",
            type=int,
            metavar="N",
            help="take scores this far apart; default: the study's rating.divergence",
        )
        parser.add_argument(
            "--facilitator", default="", metavar="NAME", help="a rater who may run it, as leads may"
        )
        add_waiver_options(parser, [Waiver.Check.UNRATED.value])

    def run(self, **options: Any) -> None:
        reason = checked_reason(options["waive"], options["reason"], [Waiver.Check.UNRATED])
        wave = wave_to_discuss(self.study, options["week"], options["pilot"])
        meeting = open_meeting(
            wave,
            divergence=options["range"],
            facilitator=options["facilitator"],
            unrated_reason=reason,
        )
        progress = adjudication(wave)
        self.say(settings.SITE_URL + meeting.path)
        self.note(
            f"The ratings of {wave} are frozen. The agenda has "
            f"{counted(progress.divergent, 'response')} with a range of {meeting.least_range} "
            f"or more, and {progress.agreed:,} of them agreed."
        )
        if not meeting.ended_at:
            named = f"{meeting.facilitator.name} or " if meeting.facilitator else ""
            self.note(
                f"Raters find the link on their rating page. The facilitator is {named}any "
                "signed-in lead (see invite_lead)."
            )
