"""What a chart shows, with nothing of how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Point:
    week: int
    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Step:
    """The first week of a new level. Gradual: a line fits the series better than steps do."""

    week: int
    size: float
    gradual: bool
    with_panel_shift: bool = False


@dataclass(frozen=True)
class Event:
    """Something that the model's service reported."""

    week: int
    text: str


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]  # by week; a week without a value has no point
    changes: Sequence[Step] = ()
    events: Sequence[Event] = ()

    def runs(self) -> list[list[Point]]:
        """Stretches of consecutive weeks. No line may join two of them."""
        runs: list[list[Point]] = []
        for point in self.points:
            if runs and runs[-1][-1].week + 1 == point.week:
                runs[-1].append(point)
            else:
                runs.append([point])
        return runs


@dataclass(frozen=True)
class Threshold:
    value: float
    label: str


@dataclass(frozen=True)
class Chart:
    title: str
    series: Sequence[Series]
    weeks: range
    limits: tuple[float, float]  # the values that the quantity can take
    least_span: float  # of the value axis, so that noise is not magnified into a story
    threshold: Threshold | None = None
    name: str = ""  # of its files

    def extent(self) -> tuple[float, float]:
        """The lowest and highest value that the axis must reach."""
        shown = [
            value
            for series in self.series
            for point in series.points
            for value in (point.low, point.value, point.high)
            if value is not None
        ]
        shown += [self.threshold.value] if self.threshold else []
        floor, ceiling = self.limits
        if not shown:
            return self.limits
        low, high = max(min(shown), floor), min(max(shown), ceiling)
        span = max(high - low, self.least_span)
        low = max(min((low + high - span) / 2, ceiling - span), floor)
        return low, min(low + span, ceiling)
