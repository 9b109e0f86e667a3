from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from evaluation.common import cli
from evaluation.studies.finding import find_study
from ratings.access.invitations import find_lead, invite_lead
from ratings.assignment.panel import has_panel


class Command(cli.Command):
    help = "Print a lead's one-time link to the dashboards."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="a known lead gets a new link")
        reach = parser.add_mutually_exclusive_group()
        reach.add_argument(
            "--study",
            action="append",
            default=[],
            metavar="STUDY",
            help="show only this study; may be given more than once",
        )
        reach.add_argument("--all-studies", action="store_true", help="lift an earlier --study")

    def handle(self, *args: Any, **options: Any) -> None:
        studies = [find_study(name) for name in options["study"]]
        changing = studies or options["all_studies"]
        link = invite_lead(options["name"], studies=studies if changing else None)
        self.say(settings.SITE_URL + link)
        lead = find_lead(options["name"])
        reach = ", ".join(study.name for study in lead.only_studies.order_by("name"))
        rated = not lead.studies() or any(map(has_panel, lead.studies()))
        blind = ", so a rater who uses it is recorded as not blind" if rated else ""
        self.note(
            f"The link works once, for {settings.PASSWORD_RESET_TIMEOUT // 86400} days. "
            f"It shows {reach or 'every study'} with the models' names{blind}."
        )
        for role in lead.dual_roles.select_related("rater__study"):
            self.note(
                f"Warning: {role.rater.name} also rates in {role.rater.study.name}, "
                "and is recorded as not blind."
            )
