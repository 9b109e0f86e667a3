"""What is compared with what, and how large a difference counts as none."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from math import inf
from typing import Any, Self

from evaluation.common.errors import UserError
from evaluation.common.text import comma_list
from evaluation.common.wave_names import WaveNames

EVERY_MEASURE = "*"  # its margin is a share of each measure's range


@dataclass(frozen=True)
class Side:
    model: str
    week: int


@dataclass(frozen=True)
class Question:
    base: Side
    candidate: Side
    margins: Mapping[str, float] = field(default_factory=dict)  # the user's, by measure

    def __post_init__(self) -> None:
        if self.base == self.candidate:
            model = self.base.model
            raise UserError(
                f"Both sides are {model}@{self.base.week}. Name two models, or two waves of one "
                f"as {model}@WEEK."
            )
        check_margins(self.margins)

    def as_json(self) -> dict[str, Any]:
        sides = {"base": asdict(self.base), "candidate": asdict(self.candidate)}
        return sides | {"margins": dict(sorted(self.margins.items()))}

    @classmethod
    def of_json(cls, entry: Mapping[str, Any]) -> Self:
        """From `as_json`, or from a comparison's result."""
        return cls(Side(**entry["base"]), Side(**entry["candidate"]), dict(entry["margins"]))

    def labels(self, names: WaveNames) -> tuple[str, str]:
        """The base and the candidate, as a sentence calls them."""
        if self.base.week == self.candidate.week:
            return self.base.model, self.candidate.model
        base, candidate = (f"{s.model} {names.when(s.week)}" for s in (self.base, self.candidate))
        return base, candidate


def check_margins(margins: Mapping[str, float]) -> None:
    for name, size in margins.items():
        most = 1 if name == EVERY_MEASURE else inf
        if not (isinstance(size, int | float) and 0 < size < most):
            raise UserError(
                f"The margin {size!r} cannot be used. Give a share of every measure's range, such "
                "as 0.03, or a size above 0 for one measure, such as correctness=0.25."
            )


def check_asking(margin: float | None, *, ask: bool) -> None:
    if margin is not None and not ask:
        raise UserError("--ask-margin is the margin of people's preference. Add --ask.")
    if margin is not None and not (isinstance(margin, int | float) and 0.01 <= margin < 2):
        raise UserError(f"People's margin {margin!r} is not from 0.01 to below 2, such as 0.25.")


def find_side(text: str, weeks: Mapping[str, Collection[int]], names: WaveNames) -> Side:
    """Reads MODEL or MODEL@WEEK. A model's whole name comes first, since it may hold an @."""
    if text in weeks:
        return Side(text, max(weeks[text]))
    model, _, wave = text.rpartition("@")
    if model not in weeks:
        known = f"These have: {comma_list(sorted(weeks))}." if weeks else "Run run_wave first."
        raise UserError(f"No model named {model or text!r} has answers or scores. {known}")
    for week in weeks[model]:
        if wave.lstrip("0") in (str(week), names.short(week)):
            return Side(model, week)
    raise UserError(
        f"{model} has no wave {wave!r}. It has {names.several(weeks[model])}, "
        f"so give for example {model}@{max(weeks[model])}."
    )
