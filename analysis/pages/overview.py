"""What the lead's pages show of a study as a whole."""

from functools import cached_property
from typing import Any

from analysis.charts.arrangement import colour_of
from analysis.charts.series import Chart
from analysis.charts.study import all_charts, models_of
from analysis.json_types import Results
from analysis.outcomes.alarm_text import week_list
from analysis.results import latest
from analysis.sections.findings import (
    agreement_sentence,
    alarms_of,
    drops_first,
    has_dropped,
    headline,
    other_findings,
)
from analysis.stored.open_weeks import hidden_weeks, open_weeks
from analysis.stored.updating import is_being_analyzed
from analysis.typeset.numbers import display_number
from evaluation.models import Study
from evaluation.storage.snapshots import until_next_write
from ratings.access.invitations import not_blind_notice
from ratings.models import Task


class Overview:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.snapshot = latest(study)
        self.waves = list(study.waves.weekly())
        self.results: Results = self.snapshot.document if self.snapshot else {}
        self.open, self.hidden = until_next_write(
            ("weeks", study.pk), lambda: (open_weeks(study), hidden_weeks(study))
        )
        self.updating = is_being_analyzed(study)

    @cached_property
    def has_figures(self) -> bool:
        return bool(self.snapshot and (models_of(self.results) or self.results["judges"]))

    @property
    def is_rated(self) -> bool:
        return bool(self.results.get("observed_means"))

    @property
    def fit(self) -> dict[str, Any] | None:
        return self.results["mixed_models"]["full"]

    @cached_property
    def charts(self) -> dict[str, Chart]:
        return all_charts(self.results, self.study.design.rating) if self.has_figures else {}

    @property
    def headline(self) -> str:
        if self.is_rated:
            return headline(self.results)
        if self.awaits_analysis:
            return "The ratings have not been analysed yet."
        if self.hidden:
            return "The first results appear once a wave is closed."
        return "Nothing has been rated yet." if self.waves else "No wave has been run yet."

    @property
    def verdicts(self) -> list[dict[str, Any]]:
        """Drops first."""
        means = self.charts["means"]
        places = {series.name: index for index, series in enumerate(means.series)}
        return [
            verdict
            | {
                "dropped": has_dropped(self.results, verdict),
                "colour": colour_of(means, places[verdict["model"]]),
                "latest": means.series[places[verdict["model"]]].points[-1],
                "mean": display_number(means.series[places[verdict["model"]]].points[-1].value),
                "alarms": alarms_of(self.results, verdict["model"]),
            }
            for verdict in drops_first(self.results)
        ]

    @property
    def others(self) -> list[str]:
        return other_findings(self.results)

    @property
    def agreement(self) -> str:
        return agreement_sentence(self.charts["alpha"], self.study.design.rating.alpha_threshold)

    @property
    def not_blind(self) -> str:
        return not_blind_notice(self.study)

    @property
    def hidden_text(self) -> str:
        return week_list(sorted(self.hidden)) if self.hidden else ""

    @property
    def moving_text(self) -> str:
        """The weeks that are shown although their ratings can still change."""
        return week_list(weeks) if (weeks := sorted(self.open - self.hidden)) else ""

    @property
    def failed_alerts(self) -> list[tuple[str, str]]:
        waiting = self.study.alerts.filter(sent_at=None).exclude(error="")
        return sorted(set(waiting.values_list("channel", "error")))

    @property
    def notes(self) -> list[str]:
        """Why a figure on the page is missing, or rests on a smaller model."""
        reasons: dict[str, list[int]] = {}
        for row in self.results["reliability"]:
            if row["reason"] and row["criterion"] == self.results["criterion"]:
                reasons.setdefault(row["reason"], []).append(row["week"])
        said = self.results["notes"]
        return [
            *(
                note
                for key in ("mixed_models.full", "safety", "judges")
                for note in said.get(key, [])
            ),
            *(self.fit["notes"] if self.fit else []),
            *(f"α in {week_list(weeks)}: {reason}" for reason, weeks in reasons.items()),
        ]

    @cached_property
    def awaits_analysis(self) -> bool:
        if self.snapshot and not self.snapshot.stale:
            return False
        shown = [wave for wave in self.waves if wave.number not in self.hidden]
        return (
            self.has_figures or Task.objects.filter(wave__in=shown, state=Task.State.RATED).exists()
        )
