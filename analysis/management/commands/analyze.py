from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from analysis.alerts import send_alerts
from analysis.outcomes.alarm_text import week_list
from analysis.results import analyze_study, refresh
from analysis.stored.open_weeks import hidden_weeks
from evaluation.common import cli
from evaluation.common.text import counted, printable
from evaluation.studies.finding import find_study

ALARMED = 3  # apart from 1, which says that the analysis failed


class Command(cli.Command):
    help = "Compute a study's statistics, print them, store them for the site, and send alerts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("study", help="the study's name")
        add("--json", action="store_true", help="print the results as JSON")
        add("--quiet", action="store_true", help="print no result, and so nothing of an open wave")
        add(
            "--fail-on-alarm", action="store_true", help=f"exit with {ALARMED} if there is an alarm"
        )
        add("--since", type=int, default=1, metavar="WEEK", help="fail on alarms from this week on")

    def handle(self, *args: Any, **options: Any) -> None:
        study = find_study(options["study"])
        results = shown = refresh(study).document
        if not options["quiet"]:
            if hidden := hidden_weeks(study):
                self.note(
                    f"This includes {week_list(sorted(hidden))}, which the site hides until closed."
                )
                results = analyze_study(study)
            if options["json"]:
                self.say_json(results)
            else:
                from analysis.sections.contents import terminal_document
                from analysis.typeset.terminal import as_terminal_text

                self.say(as_terminal_text(terminal_document(results, study.design.rating)))
        for warning in send_alerts(study, shown["alarms"]):
            self.note(warning)
        alarms = [alarm for alarm in results["alarms"] if alarm["week"] >= options["since"]]
        if options["fail_on_alarm"] and alarms:
            said = f"{counted(len(alarms), 'alarm')}. The latest: {alarms[-1]['sentence']}"
            raise CommandError(printable(said), returncode=ALARMED)
