"""What the three share: a change is shown, and then made only if it is still the same."""

import json
from argparse import ArgumentParser
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.apps import apps

from analysis.models import Alert, Result
from evaluation.common.errors import UserError
from evaluation.models import Study
from evaluation.storage.giving_way import giving_way
from evaluation.storage.locks import only_run
from evaluation.studies.command_line import StudyCommand


@dataclass(frozen=True)
class Change:
    preview: list[str]
    make: Callable[[], None]
    done: str


class ChangeCommand(StudyCommand):
    def plan(self, study: Study, **options: Any) -> Change:
        """Reads only. Raises UserError where the change cannot be made."""
        raise NotImplementedError

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--yes", action="store_true", help="go on without asking")

    def run(self, **options: Any) -> None:
        shown = self.plan(self.study, **options)
        self.say("\n".join(shown.preview))
        if not (options["yes"] or self.confirmed()):
            raise UserError("Nothing was changed. To go on, run it again with --yes.")
        with ExitStack() as held:
            for command in ("run_wave", "run_pilot", "run_canary"):
                held.enter_context(only_run(command, self.study.name))
            change = giving_way(partial(self._make, shown, options), self.note)
        self.say(change.done)

    def _make(self, shown: Change, options: dict[str, Any]) -> Change:
        study = Study.objects.select_for_update().get(pk=self.study.pk)
        _refuse_queued(list(study.waves.select_for_update().values_list("pk", flat=True)))
        change = self.plan(study, **options)
        if change.preview != shown.preview and not options["yes"]:
            raise UserError(f"{study} has changed meanwhile, so nothing was done. Run it again.")
        change.make()
        return change


def forget_results(study: Study, weeks: Collection[int]) -> None:
    """A wave that takes one of these numbers later must get alerts of its own."""
    Result.objects.filter(study=study).delete()
    for alert in Alert.objects.filter(study=study):
        what, *sides = json.loads(alert.alarm)
        if any(week in weeks for week in (sides if what == "side by side" else [what])):
            alert.delete()


def _refuse_queued(waves: list[int]) -> None:
    if apps.is_installed("procrastinate.contrib.django"):
        from driftline.queue.jobs import unfinished_jobs

        if any(unfinished_jobs(args__wave=wave) for wave in waves):
            raise UserError("A wave of this study is in the queue. Let the workers finish it.")
