"""How often the alarm, the interaction test and α's interval are right, on simulated studies."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from threadpoolctl import threadpool_limits

from analysis.stats.alarm import find_alarms
from analysis.stats.mixed_model import fit_mixed_model
from analysis.stats.scores import Scores
from analysis.stats.simulation import Scenario, Spread, simulate_study
from analysis.stats.terms import FULL, SIMPLE
from ratings.agreement.alpha import Agreement, alpha_interval

SEED = 20261226
LEAN_OVERLAP = 0.2
DROPPED = 2  # the simulator lowers the last of the three models
POPULATION = 100  # the true α is that of a bank this many times the study's

Outcomes = dict[str, bool]
Trial = Callable[[Scores, bool], Outcomes]


def paper_flags(scores: Scores, week: int) -> set[tuple[int, int, bool]]:
    """(model, week, fell) wherever the simple model, with Holm, sets a week apart from week 1."""
    fit = fit_mixed_model(pd.DataFrame(scores.until(week).without_bridge().columns()), SIMPLE)
    return {(int(c.model), c.week, c.estimate < 0) for c in fit.contrasts if c.p_holm < 0.05}


def no_drift(scores: Scores, paper: bool) -> Outcomes:
    alarms = find_alarms(scores)
    return {
        "model": any(alarm.model is not None for alarm in alarms),
        "raters": any(alarm.model is None for alarm in alarms),
        **({"paper model": bool(paper_flags(scores, 52))} if paper else {}),
    }


def drop(scores: Scores, paper: bool) -> Outcomes:
    """The study ends in the last week in which the drop counts as caught."""
    caught = [a.week for a in find_alarms(scores) if (a.model, a.direction) == (DROPPED, "down")]
    outcomes = {"caught": any(week >= 6 for week in caught)}
    if paper:
        looks = range(6, int(scores.week.max()) + 1)
        outcomes["paper caught"] = any(
            (model, fell) == (DROPPED, True) and week >= 6
            for look in looks
            for model, week, fell in paper_flags(scores, look)
        )
    return outcomes


def harsher(scores: Scores, paper: bool) -> Outcomes:
    alarms = find_alarms(scores)
    named = [alarm.week for alarm in alarms if (alarm.cause, alarm.direction) == ("raters", "down")]
    return {
        "blamed": any(alarm.cause == "model" for alarm in alarms),
        "named": any(week in (6, 7) for week in named),
        **({"paper blamed": bool(paper_flags(scores, 10))} if paper else {}),
    }


def new_raters(scores: Scores, paper: bool) -> Outcomes:
    """An alarm of unknown cause counts too: it sends the lead to look at a model."""
    return {"blamed": any(alarm.model is not None for alarm in find_alarms(scores))}


def drop_alone(scores: Scores, paper: bool) -> Outcomes:
    return drop(scores, paper=False)


def interaction(scores: Scores, paper: bool) -> Outcomes:
    ratings = pd.DataFrame(scores.without_bridge().columns())
    plans = {"fires": FULL, **({"paper fires": SIMPLE} if paper else {})}
    tests = {name: fit_mixed_model(ratings, terms).interaction for name, terms in plans.items()}
    return {name: bool(test and test.p < 0.05) for name, test in tests.items()}


def coverage(scores: Scores, paper: bool) -> Outcomes:
    """The truth is α of the same raters and domains on a far larger bank, sampled here."""
    true = _alpha(scores, np.zeros_like(scores.prompt)).alpha
    sample = scores.take(scores.prompt % POPULATION == 0)
    found = _alpha(sample, sample.prompt)
    assert true is not None and found.low is not None and found.high is not None
    return {"covers": found.low <= true <= found.high}


def _alpha(scores: Scores, clusters: np.ndarray) -> Agreement:
    return alpha_interval(scores.score, scores.prompt * 3 + scores.model, clusters)


TASTES = Spread(taste=0.2)
REPLACED = Scenario(weeks=12, spread=TASTES, replaced=3)
CASES: dict[str, tuple[Scenario, Trial]] = {
    "year": (Scenario(weeks=52), no_drift),
    "large drop": (Scenario(weeks=6, drop=0.43), drop),
    "small drop": (Scenario(weeks=7, drop=0.27), drop),
    "harsher": (Scenario(harsher=0.35), harsher),
    "mild tastes": (replace(REPLACED, spread=Spread(taste=0.1)), new_raters),
    "tastes": (REPLACED, new_raters),
    "one swapped": (replace(REPLACED, replaced=1), new_raters),
    "no bridge": (replace(REPLACED, bridge=0), new_raters),
    "tastes, large drop": (Scenario(weeks=6, drop=0.43, spread=TASTES), drop_alone),
    "tastes, small drop": (Scenario(weeks=7, drop=0.27, spread=TASTES), drop_alone),
    "ten weeks": (Scenario(), interaction),
    "one week": (Scenario(weeks=1, prompts=240 * POPULATION), coverage),
}


@dataclass(frozen=True)
class Line:
    truth: str
    case: str
    outcome: str
    least: float = 0.0
    most: float = 1.0

    @property
    def target(self) -> str:
        least, most = f"{100 * self.least:g}%", f"{100 * self.most:g}%"
        if self.least and self.most < 1:
            return f"{least} to {most}"
        return f"at least {least}" if self.least else f"at most {most}"


LINES = (
    Line("No drift, 52 weeks: any model alarm", "year", "model", most=0.05),
    Line("No drift, 52 weeks: any rater alarm", "year", "raters", most=0.05),
    Line("Drop of d = 0.4 in week 6: alarm on that model in week 6", "large drop", "caught", 0.95),
    Line("Drop of d = 0.25 in week 6: by week 7", "small drop", "caught", 0.85),
    Line("Panel 0.35 harsher from week 6: a model is blamed", "harsher", "blamed", most=0.05),
    Line("The same: the raters are named by week 7", "harsher", "named", 0.9),
    Line("Panel replaced, tastes of 0.1: any model alarm", "mild tastes", "blamed", most=0.05),
    Line("The same with tastes of 0.2", "tastes", "blamed", most=0.05),
    Line("Tastes of 0.2, one rater of three replaced", "one swapped", "blamed", most=0.05),
    Line("Tastes of 0.2, panel replaced, no bridge", "no bridge", "blamed", most=0.05),
    Line("Tastes of 0.2, steady panel: d = 0.4 in week 6", "tastes, large drop", "caught", 0.95),
    Line("The same: d = 0.25 by week 7", "tastes, small drop", "caught", 0.85),
    Line("No drift, 10 weeks: the interaction test fires", "ten weeks", "fires", 0.025, 0.075),
    Line("The 95% interval of α covers the true value", "one week", "covers", 0.91, 0.98),
)


@cache
def count(case: str, studies: int, seed: int, *, lean: bool) -> Counter[str]:
    """In how many studies each outcome occurs. Study n is the same however many are run."""
    scenario, trial = CASES[case]
    scenario = replace(scenario, overlap=LEAN_OVERLAP if lean else 1.0)
    counts: Counter[str] = Counter()
    for number in range(studies):
        rng = np.random.default_rng([seed, crc32(case.encode()), lean, number])
        outcomes = trial(simulate_study(rng, scenario), not lean)
        counts.update({name: int(occurred) for name, occurred in outcomes.items()})
    return counts


def table(studies: int, seed: int) -> Iterator[str]:
    yield "| Simulated truth | Target | Driftline | | Paper's method | Lean design |"
    yield "|---|---|---|---|---|---|"
    for line in LINES:
        full, lean = (count(line.case, studies, seed, lean=lean) for lean in (False, True))
        met = line.least <= full[line.outcome] / studies <= line.most
        paper = full.get(f"paper {line.outcome}")
        cells = (
            *(line.truth, line.target, _share(full[line.outcome], studies)),
            "met" if met else "**missed**",
            "–" if paper is None else _share(paper, studies),
            _share(lean[line.outcome], studies),
        )
        yield f"| {' | '.join(cells)} |"


def _share(hits: int, studies: int) -> str:
    low, high = binomtest(hits, studies).proportion_ci(method="wilson")
    return f"{hits / studies:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400, help="for each row and design")
    parser.add_argument("--seed", type=int, default=SEED)
    options = parser.parse_args()
    if options.studies < 1 or options.seed < 0:
        parser.error("--studies must be 1 or more, and --seed 0 or more")
    print(f"\n## Calibration, {options.studies:,} simulated studies a figure\n")
    with threadpool_limits(1, user_api="blas"):
        for row in table(options.studies, options.seed):
            print(row, flush=True)


if __name__ == "__main__":
    main()
