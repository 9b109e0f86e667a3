"""Everything that the analysis reads. The same inputs give the same results, to the last digit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from evaluation.common.wave_names import WaveNames
from evaluation.design.schema import Design


@dataclass(frozen=True, kw_only=True, eq=False)
class Inputs:
    """Built from the database by `analysis.results.read_inputs`, or from exported files.

    Each frame has the columns of the reader named beside it. An empty one needs no columns,
    except `ratings`.
    """

    study: str
    simulated: bool
    design: Design
    wave_names: WaveNames = field(default_factory=WaveNames)
    ratings: pd.DataFrame  # analysis.frames.ratings.read_ratings
    # The same columns, of raters who failed the checks. No other result reads them.
    left_out: pd.DataFrame = field(default_factory=pd.DataFrame)
    # analysis.frames.safety.read_labels
    safety_labels: pd.DataFrame = field(default_factory=pd.DataFrame)
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)  # analysis.frames.scores.read_scores
    # analysis.frames.judgments.read_judgments
    judgments: pd.DataFrame = field(default_factory=pd.DataFrame)
    # analysis.frames.answers.read_answers
    answers: pd.DataFrame = field(default_factory=pd.DataFrame)
    # One model's answers in one week, by prompt id. A function, since all would fill the memory.
    texts: Callable[[str, int], Mapping[str, str]] = lambda model, week: {}
    # analysis.frames.scores.read_imported_scores
    imported_scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    grades: pd.DataFrame = field(default_factory=pd.DataFrame)  # analysis.frames.grades.read_grades
    # The weeks whose ratings can still change. The alarm stops before the first of them.
    open_weeks: frozenset[int] = frozenset()
    panel: bool = True  # ratings.assignment.panel.has_panel
    not_blind_notice: str | None = None
    service_changes: list[dict[str, Any]] = field(default_factory=list)
    # As each comparison by people ended. From exported files, computed again from its judgments.
    side_by_side: list[dict[str, Any]] = field(default_factory=list)

    def without(self, weeks: frozenset[int]) -> "Inputs":
        """As if nothing of those weeks had been collected or rated yet."""

        def kept(frame: pd.DataFrame) -> pd.DataFrame:
            return frame[
                ~frame.filter(["week", "rated_week", "source_week"]).isin(weeks).any(axis=1)
            ]

        return replace(
            self,
            ratings=kept(self.ratings),
            left_out=kept(self.left_out),
            safety_labels=kept(self.safety_labels),
            scores=kept(self.scores),
            judgments=kept(self.judgments),
            grades=kept(self.grades),
            answers=kept(self.answers),
            imported_scores=kept(self.imported_scores),
            open_weeks=self.open_weeks | weeks,
            service_changes=[each for each in self.service_changes if each["week"] not in weeks],
        )

    def signals(self, model: str, first: int, last: int) -> list[dict[str, Any]]:
        """What the model's service reported of itself in those weeks."""
        own = (change for change in self.service_changes if change["model"] == model)
        return [change for change in own if first <= change["week"] <= last]

    @cached_property
    def independent(self) -> pd.DataFrame:
        """The ratings of each week's own responses, without the bridge's."""
        return self.ratings[self.ratings["rated_week"] == self.ratings["week"]]

    @cached_property
    def primary(self) -> pd.DataFrame:
        """The independent ratings on the primary criterion."""
        criterion = self.design.rating.primary_criterion
        return self.independent[self.independent["criterion"] == criterion]
