from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from analysis.alerts.outbox import single_alarms
from analysis.canary.history import standings
from analysis.json_types import Results
from analysis.outcomes.automatic_text import event_sentence, events
from analysis.results import read_inputs, refresh_in_stages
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
        add("--no-fit", action="store_true", help="stop at the verdicts: fit no mixed model")
        add(
            "--since",
            type=int,
            default=1,
            metavar="WEEK",
            help="fail on alarms from the wave of this number on",
        )

    def run(self, **options: Any) -> None:
        stages = refresh_in_stages(self.study)
        results = next(stages).document
        for warning in act_on_alarms(self.study, results):
            self.note(warning)
        hidden = not options["quiet"] and hidden_weeks(self.study)
        if hidden:
            from analysis.outcomes.build import build_stages

            waves = self.study.wave_names.several(hidden)
            self.note(f"This includes {waves}, which the site hides until closed.")
            whole = build_stages(read_inputs(self.study))
            results = next(whole)
        alarms = _alarms_since(results, options["since"]) if options["fail_on_alarm"] else []
        if not options["no_fit"]:
            try:
                fitted = [stage.document for stage in stages]
                results = next(whole if hidden else iter(fitted), results)
            except Exception as error:
                if not alarms:
                    raise
                self.note(f"The fit failed ({type(error).__name__}). The verdicts stand.")
        if not options["quiet"]:
            self._print(results, as_json=options["json"])
        if alarms:
            said = f"{counted(len(alarms), 'alarm')}. The latest: {alarms[-1]}"
            raise CommandError(printable(said), returncode=ALARMED)

    def _print(self, results: Results, *, as_json: bool) -> None:
        if as_json:
            self.say_json(results)
        else:
            from analysis.sections.contents import terminal_document
            from analysis.typeset.terminal import as_terminal_text

            rating, canary = self.study.design.rating, standings(self.study)
            self.say(as_terminal_text(terminal_document(results, rating, canary)))


def _alarms_since(results: Results, week: int) -> list[str]:
    """Their sentences, in order. The measures that moved together make one alarm."""
    names = WaveNames.of_results(results)
    found = [(alarm["week"], alarm["sentence"]) for alarm in single_alarms(results)]
    for event in events(results["automatic_alarms"]):
        found.append((max(alarm["week"] for alarm in event), event_sentence(event, names)))
    return [said for when, said in sorted(found, key=lambda each: each[0]) if when >= week]
