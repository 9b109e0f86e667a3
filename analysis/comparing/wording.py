"""A comparison's verdicts in plain sentences."""

from math import floor, log10

from analysis.comparing.verdicts import prompts_needed, tells_quality
from analysis.json_types import Entry
from evaluation.common.text import listed

WHOSE = {"people": "people", "judge": "a judge", "scores": "the scores"}
CLAIMS = {
    "worse": "{candidate} is worse than {base}",
    "better": "{candidate} is better than {base}",
    "mixed": "{candidate} is worse than {base} in some ways and better in others",
    "different": "{candidate} differs from {base}, but is not shown to be better or worse",
    "same": "{candidate} is the same as {base} within the margin",
    "undecided": "It is undecided whether {candidate} is worse than {base}",
}
SCORERS = {"people": "raters'", "judge": "grader's"}  # whose shift a bridge measures
MOST_NAMED = 2


def sentence(
    verdict: str, behind: list[Entry], undecided: list[Entry], base: str, candidate: str
) -> str:
    """`behind` are the measures that give the verdict, and `undecided` those that could move it."""
    whose = listed(said for by, said in WHOSE.items() if any(m["by"] == by for m in behind))
    if verdict == "same":
        grounds = listed(each["label"] for each in behind)
    elif verdict == "undecided":
        grounds = _what_would_decide(undecided)
    else:
        named = [behind[0], behind[-1]] if verdict == "mixed" else behind[:MOST_NAMED]
        grounds = ", and ".join(map(_finding, named))
        if tells_quality(undecided):
            grounds += f"; as to better or worse, {_what_would_decide(undecided)}"
    return f"{CLAIMS[verdict].format(base=base, candidate=candidate)}, going by {whose}: {grounds}."


def _what_would_decide(measures: list[Entry]) -> str:
    if needed := prompts_needed(measures):
        nearest = next(
            m for m in measures if needed in (m["prompts_to_differ"], m["prompts_to_match"])
        )
        has = f"its {nearest['label']} rests on {nearest['prompts']:,} prompts"
        return f"{has}, and about {needed:,} would decide"
    doubts = (each["doubt"] for each in measures if each["doubt"])
    return str(next(doubts, "more prompts alone would not decide"))


def _finding(measure: Entry) -> str:
    label, base, candidate = measure["label"], *(figure(measure, k) for k in ("base", "candidate"))
    if measure["panel_shift"] is None:
        return f"its {label} is {candidate} against {base}"
    way = "higher" if measure["difference"] > 0 else "lower"
    size = figure(measure, "difference").lstrip("+-")
    return f"its {label} is {size} {way} once the {SCORERS[measure['by']]} own shift is taken out"


def figure(measure: Entry, key: str, row: Entry | None = None) -> str:
    """A figure of the measure, or of one of its rows. A difference of shares is in points."""
    value = (row or measure)[key]
    sign = "+" if key in ("difference", "low", "high", "panel_shift") else ""
    if measure["rate"]:
        if key in ("low", "high"):  # a t interval on few prompts can pass what is possible
            value = min(max(value, -1), 1)
        return f"{100 * value:{sign}z.1f}" + "%" * (key in ("base", "candidate"))
    width = measure["high"] - measure["low"] or abs(measure["difference"]) or 10
    return f"{value:{sign}z,.{min(6, max(0, 1 - floor(log10(width))))}f}"
