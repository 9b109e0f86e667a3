from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.conf import settings

from evaluation.common.text import counted
from evaluation.studies.command_line import StudyCommand
from ratings.recruiting import links
from ratings.recruiting.leaving import erase


class Command(StudyCommand):
    help = "Print one link that admits raters from outside the team, such as from Prolific."

    def add_options(self, parser: ArgumentParser) -> None:
        one = parser.add_mutually_exclusive_group(required=True).add_argument
        one("--places", type=int, metavar="N", help="how many people the link admits")
        one("--withdraw", action="store_true", help="end the study's links instead")
        one("--erase", metavar="ID", help="forget who this participant is instead")
        add = parser.add_argument
        add(
            "--until",
            type=day,
            metavar="YYYY-MM-DD",
            help=f"the link's last day, in UTC; by default {links.DEFAULT_DAYS} days ahead",
        )
        add("--pairs", action="store_true", help="people compare answers side by side")
        add("--code", default="", help="the completion code or link; by default a random code")
        add("--screened-out-code", default="", metavar="CODE", help="for those who fail screening")

    def run(self, **options: Any) -> None:
        if options["withdraw"]:
            ended = counted(links.end_recruitments(self.study), "link")
            self.say(f"Withdrew {ended}. Whoever is at work can finish.")
        elif options["erase"] is not None:
            rater = erase(self.study, options["erase"]).rater
            self.say(f"The id is erased. The ratings stay, as those of {rater}.")
        else:
            self._open(options)

    def _open(self, options: dict[str, Any]) -> None:
        recruitment = links.open_recruitment(
            self.study,
            options["places"],
            until=options["until"],
            pairs=options["pairs"],
            completion=options["code"],
            screened_out=options["screened_out_code"],
        )
        self.say(settings.SITE_URL + recruitment.path)
        self.note(
            f"The link has {counted(recruitment.places, 'place')}, and its last day is "
            f"{recruitment.ends_at:%Y-%m-%d} (UTC). Completion code: {recruitment.completion}"
        )
        for warning in links.warnings_for(recruitment):
            self.note(f"Warning: {warning}")


def day(text: str) -> date:
    return date.fromisoformat(text)
