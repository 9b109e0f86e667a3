"""Error rates of the grader's alarm, on simulated grades: python -m benchmarks.grader"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.stats.alarm import Alarm, watch_grader
from analysis.stats.scores import Scores
from analysis.stats.simulation import DOMAINS, Scenario, Spread, simulate_quality
from benchmarks.report import Row, print_rows
from evaluation.design.grader_spec import Grading

WAVES, CHANGE_WEEK, HARSHER, DROP = 10, 6, 0.35, 0.35
BRIDGE = Grading.model_fields["bridge_items"].default


@dataclass(frozen=True)
class Case:
    """The grader errs alike whenever it sees an answer, and by `noise` afresh on each call."""

    prompts: int = 240
    levels: tuple[float, ...] = Scenario.levels
    noise: float = 0.3
    repeated: bool = False  # the models give the same answers in every wave


CASES = {
    "a noisy grader": Case(),
    "a grader at temperature 0": Case(noise=0),
    "grader and models at temperature 0": Case(noise=0, repeated=True),
    "the same, one model near the ceiling": Case(levels=(4.8, 3.0, 3.45), noise=0, repeated=True),
    "one model, 30 prompts": Case(prompts=30, levels=(3.45,)),
}


def simulate(seed: int, case: Case, harsher: float = 0, drop: float = 0) -> Scores:
    """Changes are in latent points, before rounding. The last model drops; 2% go missing."""
    rng = np.random.default_rng(seed)
    means = np.tile(case.levels, (WAVES, 1))
    quality = simulate_quality(rng, means, np.arange(case.prompts) % DOMAINS, Spread())
    quality += rng.normal(0, Spread.error, quality.shape)
    if case.repeated:
        quality[:] = quality[0]
    quality[CHANGE_WEEK - 1 :, -1] -= drop
    size = quality[0].size
    again = [rng.choice(n * size, min(BRIDGE, n * size), replace=False) for n in range(1, WAVES)]
    items = np.concatenate([np.arange(quality.size), *again])
    week, model, prompt = np.unravel_index(items, quality.shape)
    later = np.repeat(np.arange(1, WAVES), [len(each) for each in again])
    rated = np.concatenate([week[: quality.size], later]) + 1
    latent = quality.ravel()[items] - harsher * (rated >= CHANGE_WEEK)
    score = np.clip(np.rint(latent + rng.normal(0, case.noise, len(items))), 0, 5)
    scores = Scores(week + 1, model, prompt, np.zeros_like(week), score, rated)
    return scores.take(rng.random(len(items)) > 0.02)


def alarms(scores: Scores) -> list[Alarm]:
    """One criterion with the whole budget: the most false alarms that the product allows."""
    state = watch_grader(scores, WAVES, 1)
    return state.alarms if state else []


def rows(studies: int) -> Iterator[Row]:
    for name, case in CASES.items():
        found = [alarms(simulate(seed, case, HARSHER)) for seed in range(studies)]
        blamed = sum(any(a.model is not None for a in each) for each in found) / studies
        noticed = np.mean([any(a.model is None for a in each) for each in found])
        label = f"{name}, {HARSHER} harsher"
        yield Row(f"{label}: a model is blamed", f"{blamed:.1%}", "at most 5%", blamed <= 0.05)
        yield Row(f"{label}: the grader's own alarm", f"{noticed:.1%}")
        last, caught = len(case.levels) - 1, []
        for seed in range(studies // 2):
            raised = alarms(simulate(seed, case, drop=DROP))
            weeks = (a.week for a in raised if a.model == last and a.direction == "down")
            caught.append(min((week for week in weeks if week >= CHANGE_WEEK), default=99))
        soon, ever = (np.mean(np.array(caught) <= week) for week in (CHANGE_WEEK + 1, WAVES))
        yield Row(f"{name}: a drop of {DROP}", f"{soon:.1%} by week 7; {ever:.1%} by week 10")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    print_rows("The grader's alarm", rows(parser.parse_args().studies))
