from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from analysis.alerts.outbox import single_alarms
from analysis.canary.history import standings
from analysis.json_types import Results
from analysis.outcomes.automatic_text import event_sentence, events
from analysis.results import analyze_study, refresh
from analysis.stored.open_weeks import hidden_weeks
from analysis.stored.updating import act_on_alarms
from evaluation.common.text import counted, printable
from evaluation.common.wave_names import WaveNames
from evaluation.studies.command_line import StudyCommand

ALARMED = 3  # apart from 1, which says that the analysis failed


class Command(StudyCommand):
    help = "Compute a study's statistics, print them, store them for the site, and send alerts."

    def add_options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--json", action="store_true", help="print the results as JSON")
        add("--quiet", action="store_true", help="print no result, and so nothing of an open wave")
        add(
            "--fail-on-alarm", action="store_true", help=f"exit with {ALARMED} if there is an alarm"
        )
        add(
            "--since",
            type=int,
            default=1,
            metavar="WEEK",
            help="fail on alarms from the wave of this number on",
        )

    def run(self, **options: Any) -> None:
        results = shown = refresh(self.study).document
        if not options["quiet"]:
            if hidden := hidden_weeks(self.study):
                waves = self.study.wave_names.several(hidden)
                self.note(f"This includes {waves}, which the site hides until closed.")
                results = analyze_study(self.study)
            if options["json"]:
                self.say_json(results)
            else:
                from analysis.sections.contents import terminal_document
                from analysis.typeset.terminal import as_terminal_text

                rating, canary = self.study.design.rating, standings(self.study)
                self.say(as_terminal_text(terminal_document(results, rating, canary)))
        for warning in act_on_alarms(self.study, shown):
            self.note(warning)
        if options["fail_on_alarm"] and (alarms := _alarms_since(results, options["since"])):
            said = f"{counted(len(alarms), 'alarm')}. The latest: {alarms[-1]}"
            raise CommandError(printable(said), returncode=ALARMED)


def _alarms_since(results: Results, week: int) -> list[str]:
    """Their sentences, in order. The measures that moved together make one alarm."""
    names = WaveNames.of_results(results)
    found = [(alarm["week"], alarm["sentence"]) for alarm in single_alarms(results)]
    for event in events(results["automatic_alarms"]):
        found.append((max(alarm["week"] for alarm in event), event_sentence(event, names)))
    return [said for when, said in sorted(found, key=lambda each: each[0]) if when >= week]
