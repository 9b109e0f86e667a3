"""What the lead's pages show of a study as a whole."""

from functools import cached_property
from typing import Any

from analysis.charts.series import Chart
from analysis.charts.study import all_charts, models_of
from analysis.charts.svg import number, tone_of
from analysis.outcomes.alarm_text import plan_sentences, week_list
from analysis.report.findings import agreement_sentence, alarms_of, has_dropped, headline
from analysis.results import latest
from analysis.stored.open_weeks import hidden_weeks, open_weeks
from analysis.stored.updating import is_being_analyzed
from evaluation.models import Study
from evaluation.storage.snapshots import until_next_write
from ratings.access import not_blind_notice
from ratings.models import Task

MOST_LINKED = 3


class Overview:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.result = latest(study)
        self.waves = list(study.waves.weekly())
        self.document: dict[str, Any] = self.result.document if self.result else {}
        self.open, self.hidden = until_next_write(
            ("weeks", study.pk), lambda: (open_weeks(study), hidden_weeks(study))
        )
        self.updating = is_being_analyzed(study)

    @cached_property
    def has_figures(self) -> bool:
        return bool(self.result and (models_of(self.document) or self.document["judges"]))

    @property
    def is_rated(self) -> bool:
        return bool(self.document.get("observed_means"))

    @property
    def fit(self) -> dict[str, Any] | None:
        return self.document["mixed_models"]["full"]

    @cached_property
    def charts(self) -> list[Chart]:
        """The means and α come first."""
        return all_charts(self.document, self.study.design.rating) if self.has_figures else []

    @property
    def headline(self) -> str:
        if self.is_rated:
            return headline(self.document)
        if self.awaits_analysis:
            return "The ratings have not been analysed yet."
        if self.hidden:
            return "The first results appear once a wave is closed."
        return "Nothing has been rated yet." if self.waves else "No wave has been run yet."

    @property
    def verdicts(self) -> list[dict[str, Any]]:
        """Drops first."""
        means = self.charts[0]
        places = {series.name: index for index, series in enumerate(means.series)}
        cards = [
            verdict
            | {
                "dropped": has_dropped(self.document, verdict),
                "tone": tone_of(means, places[verdict["model"]]),
                "latest": means.series[places[verdict["model"]]].points[-1],
                "mean": number(means.series[places[verdict["model"]]].points[-1].value),
                "alarms": alarms_of(self.document, verdict["model"])[-MOST_LINKED:],
            }
            for verdict in self.document["verdicts"]
        ]
        return sorted(cards, key=lambda card: (not card["dropped"], card["status"] != "changed"))

    @property
    def others(self) -> list[str]:
        """What is known of the raters and the judge, and of the alarm's own limits."""
        judged = [each["sentence"] for each in self.document["alarms"] if each["cause"] == "judge"]
        return [
            self.document["panel_verdict"]["sentence"],
            *judged,
            *plan_sentences(self.document["alarm_plan"]),
        ]

    @property
    def agreement(self) -> str:
        return agreement_sentence(self.charts[1], self.study.design.rating.alpha_threshold)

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
        for row in self.document["reliability"]:
            if row["reason"] and row["criterion"] == self.document["criterion"]:
                reasons.setdefault(row["reason"], []).append(row["week"])
        said = self.document["notes"]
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
        if self.result and not self.result.stale:
            return False
        shown = [wave for wave in self.waves if wave.number not in self.hidden]
        return (
            self.has_figures or Task.objects.filter(wave__in=shown, state=Task.State.RATED).exists()
        )
