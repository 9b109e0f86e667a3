"""The canary's stored verdicts: where each model stands, and all of them as a table or chart."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from analysis.charts.series import Alarm, Chart, Point, Series
from analysis.json_types import Entry
from analysis.models import CanaryVerdict
from analysis.typeset.blocks import Table
from evaluation.common.wave_names import WaveNames
from evaluation.models import Study

CHARTED_RUNS = 400
_COLUMNS = {
    "model": "run__model", "run": "run__number", "started_at": "run__started_at",
    **{name: name for name in ("status", "reads", "calls", "distance", "limit", "size")},
    "since_run": "since__number", "sentence": "sentence",
}  # fmt: skip


@dataclass(frozen=True)
class CanaryChange:
    began_at: datetime  # the first run that showed it
    confirmed_at: datetime
    size: float
    sentence: str


@dataclass(frozen=True)
class Standing:
    """A model's latest verdict, and its confirmed changes from the first to the last."""

    model: str
    status: str
    sentence: str
    checked_at: datetime
    changes: tuple[CanaryChange, ...]
    first_at: datetime

    @property
    def past_changes(self) -> tuple[CanaryChange, ...]:
        """Without one that the latest run confirmed, which `sentence` tells."""
        return self.changes[:-1] if self.status == "changed" else self.changes

    @property
    def verdict(self) -> Entry:
        """For a headline. A confirmed change stands, though the new level is steady."""
        if not self.changes:
            status = "no_change" if self.status == "steady" else "unknown"
            return {"model": self.model, "status": status, "sentence": self.sentence}
        last = self.changes[-1]
        summary = f"changed on {last.began_at:%Y-%m-%d}, by the canary"
        found = {"status": "changed", "sentence": last.sentence, "summary": summary}
        return {"model": self.model, **found}


def verdicts_of(study: Study) -> QuerySet[CanaryVerdict]:
    verdicts = CanaryVerdict.objects.filter(run__study=study).select_related("run", "since")
    return verdicts.defer("memory").order_by("run")


def standings(study: Study) -> list[Standing]:
    """By name, for each model that the canary has run on. It computes nothing."""
    found = []
    for model in sorted(study.canary_runs.values_list("model", flat=True).distinct()):
        own = verdicts_of(study).filter(run__model=model)
        changes = tuple(
            CanaryChange(each.since.started_at, each.run.started_at, each.size, each.sentence)
            for each in own.filter(status="changed")
            if each.since and each.size
        )
        if (last := own.last()) and (first := own.first()):
            latest = last.status, last.sentence, last.run.started_at
            found.append(Standing(model, *latest, changes, first.run.started_at))
    return found


def history_table(study: Study) -> Table:
    """A row for each run of each model, unrounded."""
    rows = [
        (model, run, started_at.isoformat(timespec="seconds"), *rest)
        for model, run, started_at, *rest in verdicts_of(study).values_list(*_COLUMNS.values())
    ]
    return Table(tuple(_COLUMNS), rows, "canary")


def history_chart(study: Study, model: str) -> Chart:
    """The latest runs' distances, beside their limits."""
    latest = verdicts_of(study).filter(run__model=model).reverse()[:CHARTED_RUNS]
    verdicts = {each.run.number: each for each in reversed(list(latest))}
    first, last = min(verdicts), max(verdicts)
    distances = [Point(n, v.distance) for n, v in verdicts.items() if v.distance is not None]
    limits = [Point(n, v.limit) for n, v in verdicts.items() if v.limit is not None]
    alarms = [
        Alarm(n, v.size, max(v.since.number, first))
        for n, v in verdicts.items()
        if v.since and v.size
    ]
    return Chart(
        title=f"Distance of {model} from its baseline",
        series=[Series("distance", distances, alarms=alarms), Series("limit", limits)],
        weeks=range(first, last + 1),
        limits=(0, 100),
        least_span=0.05,
        note="The limit is the most that noise explains. Runs that learn or fail are not drawn.",
        wave_names=WaveNames("run"),
    )
