"""A comparison's figures, from its plan and judgments alone, so that exported files give them."""

from collections import defaultdict
from collections.abc import Sequence
from math import comb
from statistics import fmean

from analysis.json_types import Entry
from analysis.stats.preference import standing
from ratings.pairs.judgments import Judged

PLAN_KEYS = ("base", "base_week", "candidate", "candidate_week", "margin", "prompts")


def outcome_of(plan: Entry, judgments: Sequence[Judged], settled: int) -> Entry:
    """The `verdict` is None while more is needed.

    No pair waits among the first `settled` places. One without a judgment could not be rated.
    """
    by_place = {each.place: each.preference for each in judgments}
    found = standing(map(by_place.get, range(1, settled + 1)), plan["prompts"], plan["margin"])
    seen = [each for each in judgments if each.place <= found.read and each.rater]
    return {key: plan[key] for key in PLAN_KEYS} | {
        "verdict": found.verdict,
        "pairs": found.pairs,
        "preference": found.preference,
        "low": found.low,
        "high": found.high,
        "identical": found.pairs - len(seen),
        "left_out": found.read - found.pairs,
        "raters": _by_rater(seen),
        "lean": _lean(seen),
    }


def places_read(outcome: Entry) -> int:
    return outcome["pairs"] + outcome["left_out"]


def _by_rater(seen: Sequence[Judged]) -> list[Entry]:
    own: dict[str, list[Judged]] = defaultdict(list)
    for each in seen:
        own[str(each.rater)].append(each)
    return [
        {"rater": rater, "pairs": len(rows), "preference": fmean(r.preference for r in rows)}
        | _lean(rows)
        for rater, rows in sorted(own.items())
    ]


def _lean(seen: Sequence[Judged]) -> Entry:
    """How often each side of the screen won, with the exact sign test."""
    left, right = sum(each.for_left > 0 for each in seen), sum(each.for_left < 0 for each in seen)
    tail = sum(comb(left + right, k) for k in range(min(left, right) + 1))
    return {"left": left, "right": right, "p": min(1.0, 2 * tail / 2 ** (left + right))}
