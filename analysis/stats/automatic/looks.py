"""Looking at one model's measures wave by wave, and grouping their alarms into events."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from analysis.stats.automatic.permutation import Outcome, shift_test
from analysis.stats.automatic.wording import direction_test, novelty_test

WORDING = "wording"
LONGEST_WINDOW = 4
SAME_EVENT_P = 0.05

Test = Callable[[Sequence[Any], int, float], Outcome]


class _Method(NamedTuple):
    tests: tuple[tuple[Test, int, int], ...]  # each with its window, and the waves that it needs
    baseline: int  # the first so many waves of a level. Fixed, so that a slow drift adds up.


def _values_test(waves: Sequence[Any], latest: int, level: float) -> Outcome:
    return shift_test(np.array(waves), latest, level)


_VALUES = _Method(((_values_test, 1, 2), (_values_test, 2, 3), (_values_test, 4, 6)), 32)
_TEXTS = _Method(((direction_test, 1, 2), (direction_test, 3, 6), (novelty_test, 1, 3)), 4)


@dataclass(frozen=True)
class Shift:
    """An alarm on one measure.

    Attributes:
        week: The wave in which it was raised.
        measure: The measure's name, or `WORDING`.
        rose: Whether the values went up. It means nothing for the wording.
        p: The p-value of the test that raised it.
        threshold: That test's share of the error budget.
        before: The waves of the old level that were compared.
        after: The waves of the new level, up to `week`.
        event: The wave in which the first alarm on this same change was raised.
    """

    week: int
    measure: str
    rose: bool
    p: float
    threshold: float
    before: list[int]
    after: list[int]
    event: int


@dataclass
class Monitor:
    """Follows one model. Nothing that it says of a wave depends on a later one.

    Attributes:
        levels: By measure and wave, the data since that measure last changed.
        could_tell: Whether any test so far had enough prompts and waves to raise an alarm at all.
        event_weeks: The waves since an event that later alarms may still join.
    """

    levels: dict[str, dict[int, Any]] = field(default_factory=dict)
    could_tell: bool = False
    event_weeks: list[int] = field(default_factory=list)

    def look(self, week: int, wave: Mapping[str, Any], budget: float) -> list[Shift]:
        """Add a wave, and test it.

        Args:
            week: The wave's number.
            wave: By measure, a value for each prompt, with NaN for a missing one. Under `WORDING`,
                the answers' features.
            budget: The chance of a false alarm that this look may spend on all the measures.

        Returns:
            The alarms that it raises.
        """
        for measure, data in wave.items():
            level = self.levels.setdefault(measure, {})
            level[week] = data
            for surplus in list(level)[_method(measure).baseline : -LONGEST_WINDOW]:
                del level[surplus]
        tested = [measure for measure in wave if len(self.levels[measure]) > 1]
        shifts = [s for m in tested for s in self._test(m, week, budget / len(tested))]
        for shift in shifts:
            self.levels[shift.measure] = {week: wave[shift.measure]}
        self.event_weeks = (
            [week] if any(s.event == week for s in shifts) else self._event_with(week)
        )
        return shifts

    def _event_with(self, week: int) -> list[int]:
        if len(self.event_weeks) + 1 < LONGEST_WINDOW:
            return self.event_weeks and [*self.event_weeks, week]
        # What has not shown by now starts afresh too, or it would raise the same change later.
        for measure, level in self.levels.items():
            self.levels[measure] = {
                w: data for w, data in level.items() if w >= self.event_weeks[0]
            }
        return []

    def _test(self, measure: str, week: int, budget: float) -> Iterator[Shift]:
        weeks, data = list(self.levels[measure]), list(self.levels[measure].values())
        tests = [(test, n) for test, n, needs in _method(measure).tests if len(weeks) >= needs]
        threshold = budget / len(tests)
        answered = data[-1].any(axis=1) if measure == WORDING else ~np.isnan(data[-1])
        prompts = np.count_nonzero(answered)
        self.could_tell |= bool(2 * float(len(weeks)) ** -prompts <= threshold)
        outcomes = [(test(data, latest, threshold), latest) for test, latest in tests]
        if not (raised := [each for each in outcomes if each[0].p <= threshold]):
            return
        found, latest = max(raised, key=lambda each: abs(each[0].z))
        self.could_tell, event = True, week
        if self.event_weeks and self.event_weeks[0] in weeks[1:]:
            at = weeks.index(self.event_weeks[0])
            then = _method(measure).tests[0][0](data[: at + 1], 1, SAME_EVENT_P)
            if len(weeks) - latest <= at or (then.p <= SAME_EVENT_P and then.z * found.z > 0):
                event, latest = weeks[at], len(weeks) - at
        before, after = weeks[:-latest], weeks[-latest:]
        yield Shift(week, measure, found.z > 0, found.p, threshold, before, after, event)


def _method(measure: str) -> _Method:
    return _TEXTS if measure == WORDING else _VALUES
