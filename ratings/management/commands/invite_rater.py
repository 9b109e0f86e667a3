from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings

from evaluation.storage.giving_way import giving_way
from evaluation.studies.command_line import StudyCommand
from ratings.access.invitations import admit_rater
from ratings.access.links import new_link
from ratings.access.tokens import issue_token


class Command(StudyCommand):
    help = "Print a rater's one-time link. For a known rater it replaces the last one."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="exports show a pseudonym instead")
        parser.add_argument("--token", action="store_true", help="print an API token instead")
        parser.add_argument(
            "--simulated",
            action="store_true",
            help="a script gives this rater's scores; marks the study as simulated for good",
        )

    def run(self, **options: Any) -> None:
        admit = partial(admit_rater, self.study, options["name"], simulated=options["simulated"])
        rater = giving_way(admit, self.note)
        if options["token"]:
            self.say(issue_token(rater))
            terms = "The token is shown only now"
        else:
            self.say(settings.SITE_URL + new_link(rater))
            terms = f"The link works once, for {settings.PASSWORD_RESET_TIMEOUT // 86400} days"
        kind = "simulated rater" if rater.simulated else "rater"
        self.note(f"{rater.name} is {kind} {rater}. {terms}, and replaces any earlier one.")
        if not self.study.design.rating.raters_per_response:
            self.note(
                f"{self.study} has no panel, so {rater.name} gets no responses to score: only "
                "pairs to judge side by side, while a comparison asks for them (compare --ask). "
                "To add a panel from the next wave on, set raters_per_response in the study file, "
                'and run load_study FILE --amend "REASON".'
            )
        if hasattr(rater, "dual_role"):
            self.note(f"Warning: {rater.name} is also a lead, and is recorded as not blind.")
