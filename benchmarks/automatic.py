"""Error rates and cost of the automatic alarms.

python -m benchmarks.automatic [--studies N] [--answers llmdrift/responses.csv]
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.stats.alarm import ERROR_BUDGET
from analysis.stats.automatic.looks import WORDING, Monitor, Shift
from analysis.stats.automatic.wording import features
from benchmarks.costs import Cost, cost_of
from benchmarks.report import Row, print_rows
from tests.support.changing_answers import Answerer
from tests.support.site import Site

WAVES, MODELS, PROMPTS, CHANGE_WEEK = 52, 3, 240, 6
FEW_PROMPTS = 40
PER_LOOK = ERROR_BUDGET / (WAVES - 1) / MODELS


def simulated_shifts(seed: int, waves: int, prompts: int, later_rate: float) -> Iterator[Shift]:
    """One model, with pass-or-fail, rare, graded and skewed measures, and the wording."""
    model, monitor = Answerer(seed, prompts), Monitor()
    for week in range(1, waves + 1):
        texts, chance = model.texts(), model.random.random
        values = {
            "passed": model.passes(later_rate if week >= CHANGE_WEEK else 0.8),
            "refusal": chance(prompts) < 0.1,
            "cut_off": chance(prompts) < 0.02,
            "token_f1": model.random.beta(2 * model.ease, 1),
            "length": np.array(list(map(len, texts))),
        }
        lost = chance(prompts) < 0.02
        wave = {name: np.where(lost, np.nan, each) for name, each in values.items()}
        words = features([None if gone else text for text, gone in zip(texts, lost, strict=True)])
        yield from monitor.look(week, wave | {WORDING: words}, PER_LOOK)


def simulated_rows(studies: int) -> Iterator[Row]:
    false = np.mean(
        [
            any(
                any(simulated_shifts(MODELS * n + m, WAVES, FEW_PROMPTS, 0.8))
                for m in range(MODELS)
            )
            for n in range(studies)
        ]
    )
    measure = "No change, 52 waves, 3 models, 6 measures: any alarm"
    yield Row(measure, f"{false:.1%} of {studies}", "at most 5%", bool(false <= 0.05))
    runs = (simulated_shifts(seed, CHANGE_WEEK + 1, PROMPTS, 0.65) for seed in range(studies))
    caught = np.mean([any(s.measure == "passed" and not s.rose for s in run) for run in runs])
    measure = "80% to 65% in wave 6, on 240 prompts: caught within two waves"
    yield Row(measure, f"{caught:.1%} of {studies}", "at least 90%", bool(caught >= 0.9))


def real_rows(path: Path, draws: int) -> Iterator[Row]:
    """Only the wording and the length are looked at, as where prompts have no reference."""
    answers, random = pd.read_csv(path, keep_default_na=False), np.random.default_rng(0)
    caught, false = [], []
    for _, rows in answers.groupby(["model", "domain"]):
        both = rows.pivot(index="prompt_id", columns="week", values="response").to_numpy()
        for _ in range(draws):
            texts = random.choice(both, FEW_PROMPTS, replace=False)
            caught.append(WORDING in _moved(texts, PER_LOOK))
            false.append(bool(_moved(random.permuted(texts, axis=1), ERROR_BUDGET)))
    for measure, found, target, met in (
        (
            "Real answers, 40 prompts: the wording's alarm",
            caught,
            "at least 90%",
            np.mean(caught) >= 0.9,
        ),
        (
            "Dealt to two waves at random, with the whole budget",
            false,
            "at most 5%",
            np.mean(false) <= 0.05,
        ),
    ):
        yield Row(measure, f"{np.mean(found):.1%} of {len(found)}", target, bool(met))


def _moved(texts: np.ndarray, budget: float) -> list[str]:
    monitor = Monitor()
    return [
        shift.measure
        for week, own in enumerate(texts.T.tolist())
        for wave in [{WORDING: features(own), "length": np.array([len(t) for t in own], float)}]
        for shift in monitor.look(week, wave, budget)
    ]


def analyze_cost(site: Site, waves: int) -> Cost:
    name, models = f"waves-{waves}", [Answerer(seed, PROMPTS) for seed in range(MODELS)]
    rows = [
        (week, f"model-{m}", f"Question {n}", "reasoning", 1, f"{text}. Answer: {right:.0f}")
        for week in range(1, waves + 1)
        for m, model in enumerate(models)
        for n, (text, right) in enumerate(zip(model.texts(), model.passes(), strict=True))
    ]
    columns = ["week", "model", "prompt", "domain", "reference", "response"]
    pd.DataFrame(rows, columns=columns).to_csv(path := site.home / f"{name}.csv", index=False)
    command = [sys.executable, "-m", "driftline"]
    cost_of([*command, "import_responses", name, path, "--simulated"], site.env)
    return cost_of([*command, "analyze", name], site.env)


def cost_rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        year, daily = (analyze_cost(site, waves) for waves in (WAVES, 365))
    ratio = daily.seconds / year.seconds
    yield Row(
        "`analyze` on 365 waves of 240 prompts and 3 models",
        f"{daily}; {ratio:.1f} times the {year.seconds:.1f} s of 52 waves",
        "at most 10 times, under 1 GB",
        ratio <= 10 and daily.megabytes < 1000,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--answers", type=Path, help="a responses table with two weeks that differ")
    options = parser.parse_args()
    with threadpool_limits(1):
        real = real_rows(options.answers, options.studies // 2) if options.answers else ()
        print_rows(
            "Automatic alarms",
            (row for rows in (real, simulated_rows(options.studies), cost_rows()) for row in rows),
        )


if __name__ == "__main__":
    main()
