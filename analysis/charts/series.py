"""What a chart shows, with nothing of how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from analysis.typeset.numbers import SIGNED, display_number
from evaluation.common.wave_names import WaveNames


@dataclass(frozen=True)
class Point:
    week: int
    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Alarm:
    """Raised in `week`, for a change that began in about the week `since`."""

    week: int
    size: float
    since: int
    doubtful: bool = False  # the raters may have moved, and not the model
    spec: str = SIGNED

    @property
    def label(self) -> str:
        """A share's change is in points, lest it be read as relative."""
        return display_number(self.size, self.spec).replace("%", " points")


@dataclass(frozen=True)
class Step:
    """The first week of a new level. Gradual: a line fits the series better than steps do."""

    week: int
    size: float
    gradual: bool
    with_panel_shift: bool = False

    @property
    def label(self) -> str:
        size = "" if self.gradual else display_number(self.size, SIGNED)
        return size + "*" * self.with_panel_shift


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
    alarms: Sequence[Alarm] = ()

    def value_near(self, week: int) -> float:
        """The height of a mark, whose own week may have no value."""
        return min(self.points, key=lambda point: abs(point.week - week)).value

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
    note: str = ""  # what a reader must know of its values
    rater_alarms: Sequence[Alarm] = ()  # which concern every series
    spec: str = "z.2f"  # how a value is written
    wave_names: WaveNames = field(default_factory=WaveNames)  # what the time axis counts

    @property
    def has_points(self) -> bool:
        return any(series.points for series in self.series)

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
