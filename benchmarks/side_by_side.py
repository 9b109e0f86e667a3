"""How often a comparison by people errs, and how soon it ends.

python -m benchmarks.side_by_side [--comparisons N] [--years N] [--votes prd/judgments.csv]
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from analysis.stats.automatic.looks import WORDING, Monitor
from analysis.stats.automatic.wording import features
from analysis.stats.preference import BETTER, MOST, SAME, WORSE, Standing, standing
from analysis.stats.simulation import Spread, simulate_quality
from benchmarks.automatic import MODELS, PER_LOOK, PROMPTS, WAVES
from benchmarks.report import Row, print_rows
from tests.support.changing_answers import Answerer

POINTS = {0.0: 0.0, 0.25: 0.27, 0.4: 0.43}  # by d, as for the panel's alarm
CHANGE_WEEKS = (10, 25, 40)  # one for each model
WEEKLY_PANEL = WAVES * (MODELS * PROMPTS + 72) * 3


def simulated(random: np.random.Generator, d: float) -> Standing:
    """The candidate is worse by d. A rater errs on each answer, and presses the nearest key."""
    spread = Spread()
    quality = simulate_quality(random, np.array([[0, -POINTS[d]]]), np.zeros(PROMPTS, int), spread)
    base, candidate = quality[0] + random.normal(0, spread.error, (2, PROMPTS))
    keys = np.clip(np.rint(candidate - base), -MOST, MOST).astype(int)
    return standing(keys.tolist(), PROMPTS)


def _share(ends: list[Standing], *verdicts: str) -> float:
    return float(np.mean([end.verdict in verdicts for end in ends]))


def _median(measure: str, ends: list[Standing], most: int) -> Row:
    median = float(np.median([end.pairs for end in ends]))
    return Row(f"{measure}: median pairs", f"{median:.0f}", f"at most {most}", median <= most)


def simulated_rows(comparisons: int) -> Iterator[Row]:
    random = np.random.default_rng(16)
    none, small, large = ([simulated(random, d) for _ in range(comparisons)] for d in POINTS)
    false, found = _share(none, BETTER, WORSE), _share(small, WORSE)
    measure = "No difference, a look after every judgment: better or worse"
    yield Row(measure, f"{false:.1%}", "at most 5%", false <= 0.05)
    yield Row("The same: ends as the same", f"{_share(none, SAME):.1%}")
    yield Row("d = 0.25: worse within 240 pairs", f"{found:.1%}", "at least 85%", found >= 0.85)
    yield _median("d = 0.25", small, 130)
    yield _median("d = 0.4", large, 65)


def real_rows(path: Path, orders: int) -> Iterator[Row]:
    """The crowd could only name a winner, which counts as the milder key."""
    with path.open(encoding="utf-8", newline="") as file:
        votes = {
            row["prompt_id"]: {"A": 1, "Tie": 0, "B": -1}[row["human"]]
            for row in csv.DictReader(file)
            if (row["model_a"], row["model_b"]) == ("gpt4", "vicuna-13b")
        }
    random, keys = np.random.default_rng(16), list(votes.values())
    ends = [standing(random.permutation(keys).tolist(), len(keys)) for _ in range(orders)]
    yield _median(f"The crowd's {len(keys)} votes, GPT-4 against Vicuna", ends, 40)
    yield Row("The same: GPT-4 is found better", f"{_share(ends, BETTER):.1%}")


def alarm_weeks(seed: int, change_week: int) -> Iterator[int]:
    """From its change on, the model opens every answer with the same words."""
    model, monitor = Answerer(seed, PROMPTS), Monitor()
    for week in range(1, WAVES + 1):
        texts = model.texts("Certainly, here it is: " * (week >= change_week))
        wave = {
            "passed": model.passes(),
            "length": np.array(list(map(len, texts)), float),
            WORDING: features(texts),
        }
        if list(monitor.look(week, wave, PER_LOOK)):
            yield week


def year_rows(years: int) -> Iterator[Row]:
    """The three changes cost nothing, d = 0.25 and d = 0.4. A false alarm is judged too."""
    random, judgments, caught = np.random.default_rng(16), [], 0
    for year in range(years):
        spent = 0
        for model, (change_week, d) in enumerate(zip(CHANGE_WEEKS, POINTS, strict=True)):
            weeks = list(alarm_weeks(MODELS * year + model, change_week))
            caught += change_week in weeks
            spent += sum(simulated(random, d * (week == change_week)).pairs for week in weeks)
        judgments.append(spent)
    yield Row(
        f"A year with 3 changes: judgments, where the weekly panel gives {WEEKLY_PANEL:,}",
        f"{np.mean(judgments):.0f} on average, {max(judgments)} at most in {years} years; "
        f"{caught} of {MODELS * years} changes raised an alarm at once",
        "at most 1,000",
        max(judgments) <= 1000,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comparisons", type=int, default=2000)
    parser.add_argument("--years", type=int, default=5)
    parser.add_argument("--votes", type=Path, help="the judgments of Li, Patel and Du (2023)")
    options = parser.parse_args()
    real = real_rows(options.votes, options.comparisons) if options.votes else ()
    parts = (simulated_rows(options.comparisons), real, year_rows(options.years))
    print_rows("Side by side", (row for rows in parts for row in rows))


if __name__ == "__main__":
    main()
