"""What `analyze` costs in CPU and memory, beside the same statistics in R (Linux).

python -m benchmarks.analysis [--rscript PATH] [--large]
"""

import argparse
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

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
LONG = {
    "60 raters, three to a response": MANY_RATERS,
    "60 raters, who all rate everything": replace(MANY_RATERS, raters_per_response=60, bridge=0),
    "20 models, 3 raters": replace(MANY_RATERS, raters=3, models=20),
}


def analyze_cost(site: Site, ratings: Path) -> Cost:
    site.run("import_ratings", ratings.stem, ratings, "--simulated")
    return cost_of([sys.executable, "-m", "driftline", "analyze", ratings.stem], site.env)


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
    for index, (name, scenario) in enumerate(LONG.items()):
        half, year = (
            analyze_cost(
                site, simulated(site.home / f"long-{index}-{n}.csv", replace(scenario, weeks=n))
            )
            for n in (26, 52)
        )
        ratio = year.seconds / half.seconds
        measure = f"24 prompts, {name}: 52 weeks against"
        yield Row(f"{measure} 26", f"{ratio:.1f} times {half}", "at most 2.2 times", ratio <= 2.2)
        ratio = year.seconds / base.seconds
        result = f"{year}; {ratio:.1f} times"
        yield Row(f"{measure} `balanced.csv`", result, "at most 10 times", ratio <= 10)


def rows(site: Site, rscript: str | None, large: bool) -> Iterator[Row]:
    base = analyze_cost(site, BALANCED)
    measure, target = "`balanced.csv`: 21,600 ratings", "at most half of R's CPU"
    if rscript:
        script: list[str | Path] = [
            rscript,
            REFERENCE / "ratings_reference.R",
            BALANCED,
            site.home / "r.json",
        ]
        # One thread, as in Driftline: idle ones would spin, and count against R.
        peer = cost_of(script, site.env | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
        ratio = base.seconds / peer.seconds
        yield Row(measure, f"{base}; {ratio:.2f} of R's {peer.seconds:.1f} s", target, ratio <= 0.5)
    else:
        yield Row(measure, f"{base}; R not measured", target)
    yield from long_studies(site, base)
    tenfold = analyze_cost(site, simulated(site.home / "tenfold.csv", TENFOLD))
    ratio = tenfold.seconds / base.seconds
    yield Row(
        "Ten times the ratings: 2,400 prompts, 30 raters",
        f"{tenfold}; {ratio:.1f} times",
        "at most 15 times and 2 GB",
        ratio <= 15 and tenfold.megabytes <= 2000,
    )
    year = analyze_cost(site, simulated(site.home / "year.csv", YEAR, criteria=3))
    yield Row("52 weeks, 3 models, 3 criteria, with the bridge", str(year), "finishes", True)
    if large:
        cost = analyze_cost(site, simulated(site.home / "large.csv", LARGE))
        yield Row("52 weeks, 12 models, 1 criterion, with the bridge", str(cost))
    power = cost_of([sys.executable, "-m", "driftline", "power"], site.env)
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
