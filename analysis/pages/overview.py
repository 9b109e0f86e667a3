"""What the lead's pages show of a study as a whole."""

from functools import cached_property
from typing import Any

from analysis.canary.history import Standing, standings
from analysis.charts.arrangement import colour_of
from analysis.charts.rows import models_of, weeks_of
from analysis.charts.series import Chart
from analysis.charts.study import all_charts
from analysis.charts.timeline import lanes_of, lay_out_timeline
from analysis.json_types import Results
from analysis.pages.canary_evidence import Clock, canary_finding, canary_lane
from analysis.pages.cards import Finding, findings_by_model, side_by_side_finding
from analysis.results import latest
from analysis.sections import ranking
from analysis.sections.findings import (
    agreement_sentence,
    headline,
    other_findings,
)
from analysis.sections.notes import about_time
from analysis.sections.scorecard import judges_headline
from analysis.side_by_side.reading import comparisons_of
from analysis.stored.open_weeks import hidden_weeks, open_weeks
from analysis.stored.updating import is_being_analyzed
from evaluation.models import Response, Study
from evaluation.storage.snapshots import until_next_write
from ratings.access.invitations import not_blind_notice
from ratings.assignment.panel import has_panel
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

    @cached_property
    def has_panel(self) -> bool:
        return has_panel(self.study)

    @property
    def fit(self) -> dict[str, Any] | None:
        return self.results["mixed_models"]["full"]

    @cached_property
    def charts(self) -> dict[str, Chart]:
        return all_charts(self.results, self.study.design.rating) if self.has_figures else {}

    @cached_property
    def one_round(self) -> bool:
        """Whether it leads with a ranking. A canary watches over time, whatever the waves."""
        return bool(ranking.headline(self.results)) and not self.canary

    @property
    def round_findings(self) -> list[str]:
        judged = (each.sentence for each in self.judged if each.sentence not in self.headline)
        return [*judged, *ranking.findings(self.results)]

    @property
    def headline(self) -> str:
        by_people = [each.sentence for each in self.judged if each.is_change]
        if self.one_round:
            return " ".join([ranking.headline(self.results), *by_people[-1:]])
        if self.is_rated or any(own[0].status != "unknown" for own in self.findings.values()):
            canary = [each.verdict for each in self.canary]
            return " ".join([headline(self.results, canary), *by_people[-1:]])
        if judged := not self.findings and judges_headline(self.results):
            return judged
        if self.awaits_analysis:
            return f"The {'ratings' if self._has_ratings else 'waves'} have not been analysed yet."
        if not self.waves and not self.canary:
            return "No wave has been run yet."
        if self.hidden:
            return "The first results appear once a wave is closed."
        if self.has_panel and self.waves:
            return "Nothing has been rated yet."
        return "It is not yet possible to tell whether a model changed."

    @cached_property
    def canary(self) -> list[Standing]:
        return until_next_write(("canary", self.study.pk), lambda: standings(self.study))

    @cached_property
    def findings(self) -> dict[str, list[Finding]]:
        return findings_by_model(self.results, list(map(canary_finding, self.canary)), self.judged)

    @cached_property
    def judged(self) -> list[Finding]:
        """Each model's latest comparison by people."""
        newest = {each.candidate_model_id: each for each in comparisons_of(self.study)}
        return [side_by_side_finding(each, self.study.wave_names) for each in newest.values()]

    @cached_property
    def cards(self) -> list[dict[str, Any]]:
        """Each model's findings, with its colour in the charts and people's latest mean."""
        means = self.charts.get("means")
        drawn = {
            series.name: {"colour": colour_of(means, index), "latest": series.points[-1:]}
            for index, series in enumerate(means.series if means else ())
            if means
        }
        return [
            {"findings": own, "colour": 0} | drawn.get(model, {})
            for model, own in self.findings.items()
        ]

    @property
    def timeline(self) -> dict[str, Any]:
        lanes = list(lanes_of(self.results)) if self.has_figures else []
        weeks, date = weeks_of(self.results) if self.has_figures else range(0), None
        if self.canary:
            start = min(each.first_at for each in self.canary)
            clock = Clock(self.waves, self.study.design.schedule.cadence_days, start)
            lanes += [canary_lane(each, clock) for each in self.canary]
            date = None if self.waves else clock.date
        return lay_out_timeline(lanes, weeks, list(self.findings), self.study.wave_names, date)

    @property
    def others(self) -> list[str]:
        if not self.has_figures:
            return []
        return [*other_findings(self.results), *self.results["notes"].get("automatic_alarms", ())]

    @property
    def agreement(self) -> str:
        return agreement_sentence(self.charts["alpha"], self.study.design.rating.alpha_threshold)

    @property
    def not_blind(self) -> str:
        return not_blind_notice(self.study)

    @property
    def hidden_text(self) -> str:
        return self.study.wave_names.several(sorted(self.hidden)) if self.hidden else ""

    @property
    def moving_text(self) -> str:
        """The weeks that are shown although their ratings can still change."""
        return (
            self.study.wave_names.several(weeks)
            if (weeks := sorted(self.open - self.hidden))
            else ""
        )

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
            *(
                note
                for note in (self.fit["notes"] if self.fit else [])
                if not (self.one_round and about_time(note))
            ),
            *(
                f"α {self.study.wave_names.during(weeks)}: {reason}"
                for reason, weeks in reasons.items()
            ),
        ]

    @cached_property
    def awaits_analysis(self) -> bool:
        if self.snapshot and not self.snapshot.stale:
            return not self.snapshot.fitted
        if self.has_figures or self._has_ratings:
            return True
        return Response.objects.filter(wave__in=self.waves, status=Response.Status.DONE).exists()

    @cached_property
    def _has_ratings(self) -> bool:
        shown = [wave for wave in self.waves if wave.number not in self.hidden]
        return Task.objects.filter(wave__in=shown, state=Task.State.RATED).exists()
