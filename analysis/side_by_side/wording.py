"""What people found, in plain sentences."""

from analysis.json_types import Entry
from analysis.typeset.numbers import MISSING, SIGNED, p_phrase
from evaluation.common.text import counted
from evaluation.common.wave_names import WaveNames

_FOUND = {
    "better": "found {candidate} better than {base}",
    "worse": "found {candidate} worse than {base}",
    "same": "found {candidate} as good as {base}, within the margin",
    "undecided": "could not tell {candidate} from {base} before the prompts ran out",
}
SCALE = "from -2 (much worse) to +2 (much better)"


def sides(plan: Entry, names: WaveNames) -> dict[str, str]:
    """Such as "A in week 6" and "in week 5", or "B" and "A"."""
    base, candidate = plan["base"], plan["candidate"]
    if plan["base_week"] != plan["candidate_week"]:
        base = f"{base} " * (base != candidate) + names.when(plan["base_week"])
        candidate = f"{candidate} {names.when(plan['candidate_week'])}"
    return {"base": base, "candidate": candidate}


def title(plan: Entry, names: WaveNames) -> str:
    named = _nouns(plan, names)
    when = f", {names.one(plan['base_week'])}" * (plan["base_week"] == plan["candidate_week"])
    return f"{named['candidate']} against {named['base']}{when}"


def _nouns(plan: Entry, names: WaveNames) -> dict[str, str]:
    own = {"base": names.one(plan["base_week"])} if plan["base"] == plan["candidate"] else {}
    return sides(plan, names) | own


def finding(outcome: Entry, names: WaveNames) -> str:
    if outcome["pairs"] and not outcome["raters"]:
        return f"Nobody had to judge {title(outcome, names)}: the pairs read were all identical."
    named = (_nouns if outcome["verdict"] == "undecided" else sides)(outcome, names)
    return f"People {_FOUND[outcome['verdict']].format(**named)}."


def interval(outcome: Entry) -> str:
    """An end just beside zero keeps a third place, since the verdict rests on its sign."""
    if outcome["preference"] is None:
        return MISSING
    low, high = (
        format(end, "+.3f" if 0 < abs(end) < 0.005 else SIGNED)
        for end in (outcome["low"], outcome["high"])
    )
    return f"{outcome['preference']:{SIGNED}} (95% interval {low} to {high})"


def evidence(outcome: Entry) -> str:
    if not outcome["pairs"]:
        return "No pair could be read."
    said = (
        f"Over {counted(outcome['pairs'], 'pair')} of {outcome['prompts']:,}, the mean preference "
        f"is {interval(outcome)}, on a scale {SCALE}."
    )
    if outcome["verdict"] == "same":
        said += f" The margin is {outcome['margin']:g}."
    if outcome["identical"]:
        said += f" In {outcome['identical']:,}, the answers were identical, which counts as a tie."
    if outcome["left_out"]:
        said += f" {counted(outcome['left_out'], 'further pair')} could not be rated."
    return said


def sentence(outcome: Entry, names: WaveNames) -> str:
    return f"{finding(outcome, names)} {evidence(outcome)}"


def lean_sentence(lean: Entry) -> str:
    if not lean["left"] + lean["right"]:
        return "No rater preferred either side of the screen."
    side = "left" if lean["left"] > lean["right"] else "right"
    meaning = (
        f"The raters lean to the {side}. As sides are drawn at random, that favours neither model."
        if lean["p"] < 0.05
        else "No lean to either side was found."
    )
    return (
        f"The answer on the left won {counted(lean['left'], 'time')} and that on the right "
        f"{lean['right']:,} (sign test, {p_phrase(lean['p'])}). {meaning}"
    )
