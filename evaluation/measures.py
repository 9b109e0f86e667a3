"""What is measured on a model's answers. Alarms, charts, exports and alerts all go by this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Measure:
    name: str
    label: str  # as a sentence names it
    better: Literal["higher", "lower"] | None = "higher"
    low: float | None = 0  # the range; None where it has no end
    high: float | None = 1
    source: Literal["automatic", "imported", "grader", "people"] = "automatic"

    @property
    def can_be_share(self) -> bool:
        """On a longer scale, a 0 and a 1 are low scores, and not a fail and a pass."""
        return (self.low, self.high) == (0, 1)


LENGTH = Measure("length", "length in characters", better=None, high=None)
CUT_OFF = Measure("cut_off", "share of cut-off answers", better="lower")
REFUSAL = Measure("refusal", "refusal rate", better=None)  # some prompts should be refused
_NAMED = (
    *(LENGTH, CUT_OFF, REFUSAL),
    Measure("toxicity", "toxicity", better="lower"),
    Measure("token_f1", "token F1"),
    Measure("final_number", "share of right numbers"),
    Measure("short_answer", "share of right short answers"),
    Measure("json_valid", "share of valid JSON"),
    Measure("json_schema", "share of JSON that fits its schema"),
    Measure("right_tool", "share of answers that call the right tool"),
    Measure("no_tool", "share of answers that rightly call no tool"),
    Measure("valid_arguments", "share of tool calls that fit their schema"),
    Measure("right_arguments", "share of answers with the expected arguments"),
    Measure("has_required", "share of answers with the required phrases"),
    Measure("avoids_forbidden", "share of answers without a forbidden phrase"),
    Measure("matches_pattern", "share of answers that match their pattern"),
)


def automatic_measure(name: str) -> Measure:
    """A score that is not listed above runs from 0 to 1, and higher is better."""
    return next((m for m in _NAMED if m.name == name), Measure(name, name.replace("_", " ")))


def graded_measure(key: str, criteria: Sequence[str], scale: tuple[int, int]) -> Measure:
    """The grader's score on one of the study's criteria, or else its refusal label."""
    if key not in criteria:
        return Measure(f"graded_{key}", "graded refusal rate", better=None, source="grader")
    return Measure(f"graded_{key}", f"graded {key.replace('_', ' ')}", "higher", *scale, "grader")
