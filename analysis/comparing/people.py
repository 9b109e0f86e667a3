"""What people found side by side, as part of `compare`'s result."""

from collections.abc import Iterable

from analysis.comparing.question import Question, Side
from analysis.json_types import Entry
from analysis.side_by_side import wording
from evaluation.common.text import counted
from evaluation.common.wave_names import WaveNames

_OPPOSITE = {"better": "worse", "worse": "better"}


def outcome_for(question: Question, outcomes: Iterable[Entry]) -> Entry | None:
    """That of these two sides, whichever of them was the base when people were asked."""
    for each in outcomes:
        sides = tuple(Side(each[key], each[f"{key}_week"]) for key in ("base", "candidate"))
        if sides == (question.base, question.candidate):
            return each
        if sides == (question.candidate, question.base):
            return _turned(each)
    return None


def _turned(outcome: Entry) -> Entry:
    def negated(value: float | None) -> float | None:
        return value and -value

    swapped = {"base": "candidate", "base_week": "candidate_week"}
    return (
        outcome
        | {one: outcome[other] for pair in swapped.items() for one, other in (pair, pair[::-1])}
        | {
            "verdict": _OPPOSITE.get(outcome["verdict"], outcome["verdict"]),
            "preference": negated(outcome["preference"]),
            "low": -outcome["high"],
            "high": -outcome["low"],
            "raters": [r | {"preference": negated(r["preference"])} for r in outcome["raters"]],
        }
    )


def has_decided(people: Entry | None) -> bool:
    """Identical answers alone can end a comparison, and then nobody has spoken."""
    return bool(people and people["verdict"] != "undecided" and people["raters"])


def ended_keys(outcome: Entry | None, names: WaveNames) -> Entry:
    """`people`, and the verdict too where they have decided."""
    if outcome is None:
        return {"people": None}
    said = wording.sentence(outcome, names)
    keys = {"people": outcome | {"open": False, "sentence": said}}
    if not has_decided(outcome):
        return keys
    verdict = {"verdict": outcome["verdict"], "by": ["people"], "prompts_needed": None}
    return keys | verdict | {"sentence": said}


def still_open(outcome: Entry, *, withheld: bool, advice: str) -> Entry:
    """`withheld` where whoever reads this may be one of the raters."""
    said = f"People are judging side by side, with {counted(outcome['pairs'], 'pair')} read so far."
    if withheld:
        outcome = outcome | dict.fromkeys(("preference", "low", "high", "lean")) | {"raters": []}
        said += " A lead also rates, so how it stands is withheld."
    elif outcome["pairs"]:
        said += f" Their mean preference is {wording.interval(outcome)}."
    return outcome | {"verdict": "undecided", "open": True, "sentence": f"{said} {advice}"}
