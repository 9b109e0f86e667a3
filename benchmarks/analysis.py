"""What `analyze` costs in CPU and memory, beside the same statistics in R (Linux).

python -m benchmarks.analysis [--rscript PATH] [--large]
"""

import argparse
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis.json_types import Results
from analysis.stats.simulation import Scenario, simulate_study
from benchmarks.costs import Cost, cost_of
from benchmarks.report import Row, print_rows
from tests.support.rating_frames import REFERENCE
from tests.support.site import Site

DOMAINS = ("factual_qa", "reasoning", "summarization", "constrained", "code", "safety")
CRITERIA = ("correctness", "instruction_following", "clarity")
BALANCED = REFERENCE / "balanced.csv"
TENFOLD = Scenario(prompts=2400, raters=30, bridge=0, drop=0.55)
YEAR = Scenario(weeks=52, drop=0.55)
LARGE = Scenario(weeks=52, models=12, drop=0.55)
MANY_RATERS = Scenario(prompts=24, raters=60, weeks=52, drop=0.55)
ALL_RATE = replace(MANY_RATERS, raters_per_response=60, bridge=0)
LONG = {
    "60 raters, three to a response": (MANY_RATERS, (26, 52)),
    "60 raters who all rate everything": (ALL_RATE, (26, 52)),
    "20 models and 3 raters": (replace(MANY_RATERS, raters=3, models=20), (26, 52, 104)),
}
RUNS = 3


def least_costs(commands: list[list[str | Path]], env: dict[str, str]) -> list[Cost]:
    """The commands take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[cost_of(command, env) for command in commands] for _ in range(RUNS)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]


def analyze_costs(site: Site, *studies: Path) -> list[Cost]:
    for ratings in studies:
        site.run("import_ratings", ratings.stem, ratings, "--simulated")
        require_fits(site.json("analyze", ratings.stem))
    analyze: list[str | Path] = [sys.executable, "-m", "driftline", "analyze"]
    return least_costs([[*analyze, ratings.stem] for ratings in studies], site.env)


def require_fits(results: Results) -> None:
    """`analyze` succeeds where it refuses a fit, and such a run would pass for a fast one."""
    missing = [name for name in ("full", "simple") if not results["mixed_models"][name]]
    missing += [each["name"] for each in results["secondary"] if not each["contrasts"]]
    if missing:
        sys.exit(f"{results['study']} has no fit of {', '.join(missing)}, so it is not timed.")


def simulated(path: Path, scenario: Scenario, criteria: int = 1) -> Path:
    """Further criteria are the first with fresh noise, since one rating holds them all."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(simulate_study(rng, scenario).columns())
    table["domain"] = np.array(DOMAINS)[table["prompt"] * len(DOMAINS) // scenario.prompts]
    for name in ("model", "prompt", "rater"):
        table[name] = f"{name}-" + table[name].astype(str)
    parts = [table.assign(criterion=CRITERIA[0])]
    for criterion in CRITERIA[1:criteria]:
        noisy = (table["score"] + rng.normal(0, 0.5, len(table))).round().clip(*scenario.scale)
        parts.append(table.assign(criterion=criterion, score=noisy.astype(int)))
    pd.concat(parts).to_csv(path, index=False)
    return path


def long_studies(site: Site, base: Cost) -> Iterator[Row]:
    for index, (name, (scenario, lengths)) in enumerate(LONG.items()):
        studies = [
            simulated(site.home / f"long-{index}-{n}.csv", replace(scenario, weeks=n))
            for n in lengths
        ]
        costs = dict(zip(lengths, analyze_costs(site, *studies), strict=True))
        ratio = costs[52].seconds / base.seconds
        measure, result = f"24 prompts and 52 weeks: {name}", f"{costs[52]}; {ratio:.1f} times"
        yield Row(measure, result, "at most 10 times the reference study", ratio <= 10)
        for half, whole in pairwise(lengths):
            ratio = costs[whole].seconds / costs[half].seconds
            measure = f"The same: {whole} weeks against {half}"
            yield Row(measure, f"{ratio:.2f} times", "at most 2.2 times", ratio <= 2.2)


def rows(site: Site, rscript: str | None, large: bool) -> Iterator[Row]:
    [base] = analyze_costs(site, BALANCED)
    measure, target = "`balanced.csv`: 21,600 ratings", "at most half of R's CPU"
    if rscript:
        script: list[str | Path] = [
            rscript,
            REFERENCE / "ratings_reference.R",
            BALANCED,
            site.home / "r.json",
        ]
        # One thread, as in Driftline: idle ones would spin, and count against R.
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        [peer] = least_costs([script], site.env | threads)
        ratio = base.seconds / peer.seconds
        yield Row(measure, f"{base}; {ratio:.2f} of R's {peer.seconds:.1f} s", target, ratio <= 0.5)
    else:
        yield Row(measure, f"{base}; R not measured", target)
    yield from long_studies(site, base)
    [tenfold] = analyze_costs(site, simulated(site.home / "tenfold.csv", TENFOLD))
    ratio = tenfold.seconds / base.seconds
    yield Row(
        "Ten times the ratings: 2,400 prompts, 30 raters",
        f"{tenfold}; {ratio:.1f} times",
        "at most 15 times and 2 GB",
        ratio <= 15 and tenfold.megabytes <= 2000,
    )
    [year] = analyze_costs(site, simulated(site.home / "year.csv", YEAR, criteria=3))
    yield Row("52 weeks, 3 models, 3 criteria, with the bridge", str(year), "finishes", True)
    if large:
        [cost] = analyze_costs(site, simulated(site.home / "large.csv", LARGE))
        yield Row("52 weeks, 12 models, 1 criterion, with the bridge", str(cost))
    [power] = least_costs([[sys.executable, "-m", "driftline", "power"]], site.env)
    yield Row("`power` with its defaults", str(power))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rscript",
        default=shutil.which("Rscript"),
        help="an Rscript with lmerTest, emmeans, psych, irr and jsonlite (default: from PATH)",
    )
    parser.add_argument("--large", action="store_true", help="add 12 models over 52 weeks")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        print_rows("Analysis", rows(site, options.rscript, options.large))


if __name__ == "__main__":
    main()
