"""From each measure's difference to its verdict, and from those to one verdict."""

from collections.abc import Iterable, Mapping
from math import ceil, floor, log10

import numpy as np

from analysis.comparing.evidence import Evidence
from analysis.comparing.question import EVERY_MEASURE
from analysis.json_types import Entry
from analysis.stats.difference import LEVEL
from analysis.stats.inference import holm
from evaluation.measures import CUT_OFF
from evaluation.models.safety import TOXICITY

DEFAULT_MARGIN = 0.05  # of a measure's range
OPEN_MARGIN = 0.2  # of its standard deviation, where it has no range: Cohen's "small"
FAILING = ("worse", "mixed")
WHOSE = ("people", "judge", "scores")


def measure_entries(evidence: list[Evidence], margins: Mapping[str, float]) -> list[Entry]:
    differences = [each.difference() for each in evidence]
    adjusted = holm([difference.p for difference in differences])
    entries = []
    for each, difference, p_holm in zip(evidence, differences, adjusted, strict=True):
        measure, (margin, chosen) = each.measure, _margin(each, margins)
        inside, significant = difference.within(margin), p_holm < LEVEL
        if each.doubt or not (inside or significant):
            verdict = "undecided"
        elif inside and (chosen or not significant):
            verdict = "same"
        elif measure.better is None:
            verdict = "different"
        else:
            rose = difference.difference > 0
            verdict = "better" if rose == (measure.better == "higher") else "worse"
        needed: tuple[int | None, int | None] = (None, None)
        if verdict == "undecided" and not each.doubt:
            needed = difference.prompts_needed(margin, LEVEL / len(evidence))
        entries.append(
            {"measure": measure.name, **difference.figures(), "p_holm": p_holm, "verdict": verdict}
            | {"by": each.by, "label": measure.label, "better": measure.better, "rate": each.rate}
            | {"margin": margin, "panel_shift": each.panel_shift, "doubt": each.doubt or None}
            | {"prompts_to_differ": _rounded(needed[0]), "prompts_to_match": _rounded(needed[1])}
        )
    return entries


def _margin(evidence: Evidence, margins: Mapping[str, float]) -> tuple[float, bool]:
    """In the measure's own units, and whether the user chose it."""
    measure = evidence.measure
    if measure.name in margins:
        return margins[measure.name], True
    if evidence.reach is None:
        return OPEN_MARGIN * float(np.std(evidence.pairs[["base", "candidate"]].to_numpy())), False
    share = margins.get(EVERY_MEASURE, DEFAULT_MARGIN)
    return share * evidence.reach, EVERY_MEASURE in margins


def _rounded(prompts: int | None) -> int | None:
    """Up to two digits, since it is a forecast."""
    if prompts is None:
        return None
    unit = int(10 ** max(floor(log10(prompts)) - 1, 0))
    return ceil(prompts / unit) * unit


def joint_verdict(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    if {"worse", "better"} <= found:
        return "mixed"
    gravest = ("worse", "better", "different", "undecided", "same")
    return next((verdict for verdict in gravest if verdict in found), "undecided")


def deciding(measures: list[Entry]) -> list[Entry]:
    """The measures behind the verdict, the weightiest first. People's stand if they decide."""
    rated = [each for each in measures if each["by"] == "people"]
    if joint_verdict(each["verdict"] for each in rated) != "undecided":
        measures = rated
    elif tells_quality(measures):  # an uncertain length is then no reason to withhold "same"
        measures = [m for m in measures if m["better"] or m["verdict"] != "undecided"]
    verdict = joint_verdict(each["verdict"] for each in measures)
    wanted = ("worse", "better") if verdict == "mixed" else (verdict,)
    return sorted(
        (each for each in measures if each["verdict"] in wanted),
        key=lambda each: (wanted.index(each["verdict"]), each["better"] is None, each["p"]),
    )


def tells_quality(measures: list[Entry]) -> bool:
    """Whether anything was measured beyond what every answer has, such as its length."""
    return any(m["better"] and m["measure"] not in (CUT_OFF.name, TOXICITY) for m in measures)


def still_open(measures: list[Entry]) -> list[Entry]:
    """The undecided measures that could yet say worse or better, or else the other undecided."""
    undecided = [each for each in measures if each["verdict"] == "undecided"]
    return [each for each in undecided if each["better"]] or undecided


def prompts_needed(undecided: list[Entry]) -> int | None:
    """The fewest with which one measure would differ, or else all would be in their margins."""
    differ = [each["prompts_to_differ"] for each in undecided]
    match = [each["prompts_to_match"] for each in undecided]
    enough = [*filter(None, differ), *([max(match)] if match and all(match) else [])]
    return int(min(enough)) if enough else None
