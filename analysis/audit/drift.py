"""An audit's scores and drifts, observed in the first row and bootstrapped in the rest."""

import numpy as np

from analysis.audit.inputs import AuditInputs
from analysis.json_types import Entry
from analysis.stats.audit.grid import Floats, Grid
from analysis.stats.audit.nulls import observed_and_bootstrap
from analysis.stats.audit.summaries import estimate


class Drift:
    def __init__(self, inputs: AuditInputs) -> None:
        self.inputs, self.grid = inputs, Grid(inputs.records)
        self.rates = observed_and_bootstrap(self.grid, "lenient", inputs.settings.bootstrap_draws)
        self.scores, self.sdr = self.grid.scores(self.rates), self.grid.sdr(self.rates)
        self.absolute = np.abs(self.sdr)
        self.parse_rates = (self.grid.sizes("lenient") / self.grid.sizes("strict"))[None]
        self.lines = list(dict.fromkeys(each["line"] for each in inputs.checkpoints))
        self.dimensions = {each["benchmark"]: each["dimension"] for each in inputs.benchmarks}

    def in_order(self, rows: list[Entry]) -> list[Entry]:
        """By line and benchmark as the user gave them."""
        lines, benchmarks = (
            {name: n for n, name in enumerate(each)} for each in (self.lines, self.dimensions)
        )
        return sorted(rows, key=lambda row: (lines[row["line"]], benchmarks[row["benchmark"]]))


def figure(key: str, values: Floats) -> Entry:
    """The observed value under `key`, and its 95% limits beside it."""
    found = estimate(values)
    limits = None if found.low is None else [found.low, found.high]
    return {key: found.value, f"{key}_interval": limits}


def figures(key: str, by_name: dict[str, Floats]) -> Entry:
    each = {name: figure("", values) for name, values in by_name.items()}
    return {
        key: {name: found[""] for name, found in each.items()},
        f"{key}_intervals": {name: found["_interval"] for name, found in each.items()},
    }
