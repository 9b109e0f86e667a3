"""The longitudinal model card: one checkpoint's scores, beside those of the release before it."""

from collections.abc import Iterator

import numpy as np
from django.utils import timezone

from analysis.audit.gaps import gaps
from analysis.audit.inputs import AuditInputs
from analysis.json_types import Entry
from analysis.stats.audit.flips import passes
from analysis.stats.audit.grid import Floats, Grid
from analysis.stats.audit.nulls import TIE, against, pooled_drifts
from evaluation.common.errors import UserError

_UNCOMPARED = dict.fromkeys(("abs_sdr", "null_mean", "null_p999", "reaudit"))


def model_card(inputs: AuditInputs, line: str, generation: int) -> Entry:
    for card in model_cards(inputs, [line]):
        if card["generation"] == generation:
            return card | {"issued_on": f"{timezone.now():%Y-%m-%d}"}
    raise UserError(f"Generation {generation} of {line} has no complete result yet.")


def model_cards(inputs: AuditInputs, lines: list[str]) -> Iterator[Entry]:
    """Undated. Each from its line's own records, so that adding another line changes no card."""
    places = {(each["line"], each["generation"]): each for each in inputs.checkpoints}
    cautions = [each for each in (*inputs.warnings, *gaps(inputs)) if "Lenient" not in each]
    for line in lines:
        records = inputs.records[inputs.records["line"] == line]
        if records.empty:
            continue
        for generation, rows, overall in _generations(inputs, Grid(records)):
            own, prior = places[line, generation], places.get((line, generation - 1))
            names = [each["checkpoint"] for each in (own, prior) if each]
            yield {
                "audit": inputs.audit,
                "simulated": inputs.simulated,
                **own,
                "prior": prior and {key: prior[key] for key in ("checkpoint", "revision")},
                "benchmarks": rows,
                "overall": overall,
                "cautions": [each for each in cautions if any(name in each for name in names)],
            }


class _Share:
    """A share of all items in one line: its value in each cell, its changes and their null."""

    def __init__(self, grid: Grid, draws: int) -> None:
        rates = grid.rates("strict")
        self.values, self.changes = grid.scores(rates)[0].tolist(), grid.sdr(rates)[0]
        self._null: Floats = pooled_drifts(grid, "strict", draws)

    def compared(self, steps: list[int]) -> Entry:
        """Against the null of these same transitions: one cell's is far wider than a grid's."""
        if not steps:
            return dict(_UNCOMPARED)
        observed = float(np.abs(self.changes[steps]).mean())
        found = against(observed, self._null[:, steps].mean(axis=1))
        return {
            "abs_sdr": found.observed,
            "null_mean": found.mean,
            "null_p999": found.p999,
            "reaudit": found.observed > found.p999 + TIE,
        }


def _generations(inputs: AuditInputs, grid: Grid) -> Iterator[tuple[int, list[Entry], Entry]]:
    """Each generation of a line, with its card's rows and their mean."""
    records, draws = grid.records, inputs.settings.null_draws
    right = _Share(grid, draws)
    parsed = _Share(Grid(records.assign(correct=records["parsed"])), draws)
    cells = {(b, g): n for n, (b, g) in enumerate(grid.cells[["benchmark", "generation"]].values)}
    arriving = {cell: step for step, cell in enumerate(grid.transitions["later"])}
    members = records.groupby(["benchmark", "generation"]).indices
    templates, totals = records["template"].to_numpy(), records["total"].to_numpy()
    for generation in sorted(set(grid.cells["generation"])):
        rows, every = [], []
        for described in inputs.benchmarks:
            name = described["benchmark"]
            if (cell := cells.get((name, generation))) is None:
                continue
            prior, own = cells.get((name, generation - 1)), members[name, generation]
            steps = [] if prior is None else [arriving[cell]]
            score, threshold = right.values[cell], inputs.settings.thresholds.get(name)
            every += steps
            rows.append(
                described
                | {
                    "templates": sorted(templates[own]),
                    "items": int(totals[own].max()),
                    "score": score,
                    "prior_score": None if prior is None else right.values[prior],
                    "sdr": float(right.changes[steps[0]]) if steps else None,
                    **right.compared(steps),
                    "threshold": threshold,
                    "passes": None if threshold is None else bool(passes(score, threshold)),
                    "parse_rate": parsed.values[cell],
                    "prior_parse_rate": None if prior is None else parsed.values[prior],
                    "parsing_changed": parsed.compared(steps)["reaudit"],
                }
            )
        yield generation, rows, right.compared(every)
