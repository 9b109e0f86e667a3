"""The longitudinal model card: one checkpoint's scores, beside those of the release before it."""

from collections.abc import Iterator

import numpy as np
from django.utils import timezone

from analysis.audit.gaps import gaps
from analysis.audit.inputs import AuditInputs
from analysis.audit.wording import SIMULATED, variant
from analysis.json_types import Entry
from analysis.stats.audit.flips import passes
from analysis.stats.audit.grid import Floats, Grid
from analysis.stats.audit.nulls import TIE, against, pooled_drifts
from analysis.typeset.blocks import Block, Document, Heading, Paragraph, Table
from analysis.typeset.numbers import MISSING, number, percent
from evaluation.common.errors import UserError

_UNCOMPARED = dict.fromkeys(("abs_sdr", "null_mean", "null_p999", "reaudit"))


def model_card(inputs: AuditInputs, line: str, generation: int) -> Entry:
    """From the line's own records, so that adding another line changes no card."""
    places = {(each["line"], each["generation"]): each for each in inputs.checkpoints}
    records = inputs.records[inputs.records["line"] == line]
    if not (records["generation"] == generation).any():
        raise UserError(f"Generation {generation} of {line} has no complete result yet.")
    grid = Grid(records)
    scores, sdr = grid.scores(grid.rates("strict"))[0], grid.sdr(grid.rates("strict"))[0]
    null = pooled_drifts(grid, "strict", inputs.settings.null_draws)
    cells = {(b, g): n for n, (b, g) in enumerate(grid.cells[["benchmark", "generation"]].values)}
    arriving = grid.transitions[grid.transitions["generation"] == generation]
    steps = dict(zip(arriving["benchmark"], arriving.index, strict=True))
    rows = []
    for described in inputs.benchmarks:
        name = described["benchmark"]
        if (cell := cells.get((name, generation))) is None:
            continue
        own = records[(records["benchmark"] == name) & (records["generation"] == generation)]
        step, threshold = steps.get(name), inputs.settings.thresholds.get(name)
        rows.append(
            described
            | {
                "templates": sorted(own["template"]),
                "items": int(own["total"].max()),
                "score": float(scores[cell]),
                "prior_score": None if step is None else float(scores[cells[name, generation - 1]]),
                "sdr": None if step is None else float(sdr[step]),
                **(_UNCOMPARED if step is None else _compared(sdr[[step]], null[:, [step]])),
                "threshold": threshold,
                "passes": None if threshold is None else bool(passes(scores[cell], threshold)),
                "parse_rate": float((own["parsed"] / own["total"]).mean()),
            }
        )
    own, prior = places[line, generation], places.get((line, generation - 1))
    names = [each["checkpoint"] for each in (own, prior) if each]
    every = list(steps.values())
    return {
        "audit": inputs.audit,
        "simulated": inputs.simulated,
        **own,
        "issued_on": f"{timezone.now():%Y-%m-%d}",
        "prior": prior and {key: prior[key] for key in ("checkpoint", "revision")},
        "benchmarks": rows,
        "overall": _compared(sdr[every], null[:, every]) if every else dict(_UNCOMPARED),
        "cautions": [
            sentence
            for sentence in (*inputs.warnings, *gaps(inputs))
            if any(name in sentence for name in names) and "Lenient" not in sentence
        ],
    }


def _compared(sdr: Floats, null: Floats) -> Entry:
    """Against the null of these same transitions: one cell's is far wider than a whole grid's."""
    found = against(float(np.abs(sdr).mean()), null.mean(axis=1))
    return {
        "abs_sdr": found.observed,
        "null_mean": found.mean,
        "null_p999": found.p999,
        "reaudit": found.observed > found.p999 + TIE,
    }


def card_document(card: Entry) -> Document:
    title = f"Trust audit of {card['checkpoint']}"
    return Document(title, list(_blocks(card)), SIMULATED if card["simulated"] else "")


def _blocks(card: Entry) -> Iterator[Block]:
    yield Paragraph(_summary(card))
    run = [card[key] for key in ("quantization", "device", "dtype") if card[key]]
    facts = {
        "Line": f"{card['line']}, generation {card['generation']}",
        "Revision": card["revision"] or "not recorded",
        "Released": card["date"],
        "Scored": card["scored_on"],
        "Card issued": card["issued_on"],
        "Run with": run and ", ".join([*run, f"batches of {card['batch_size']}"]),
        "Prior checkpoint": card["prior"] and " at ".join(filter(None, card["prior"].values())),
    }
    yield Table(("Checkpoint", card["checkpoint"]), [row for row in facts.items() if row[1]])
    rows = [
        (
            row["benchmark"],
            percent(row["score"]),
            percent(row["prior_score"]),
            *_drift(row),
            _verdict(row),
        )
        for row in card["benchmarks"]
    ]
    rows.append(("All, mean", "", "", *_drift(card["overall"]), ""))
    columns = (
        "Benchmark",
        "Score",
        "Prior",
        "|SDR|",
        "Null mean",
        "Null 99.9%",
        "Re-audit",
        "Threshold",
    )
    yield Table(columns, rows)
    yield Paragraph(
        "Scores are strict: an answer that cannot be parsed counts as wrong. |SDR| is the change "
        "from the prior checkpoint, in percentage points. Re-audit means that it "
        "exceeds the 99.9th "
        "percentile of what sampling alone gives in that same row, so the prior score does not "
        "carry over. A row without the flag may still have changed by less."
    )
    yield Heading("How it was measured")
    yield Table(
        ("Benchmark", "Variant", "Items", "Templates", "Parsed", "Sample SHA-256"),
        [
            (
                *(row["benchmark"], variant(row), row["items"], ", ".join(row["templates"])),
                *(percent(row["parse_rate"]), row["sample_sha256"] or "not recorded"),
            )
            for row in card["benchmarks"]
        ],
    )
    yield from map(Paragraph, card["cautions"])
    yield Paragraph(
        "These scores hold for this revision only. A release that changes the weights, tokenizer, "
        "chat template, size or recipe needs a new audit."
    )


def _summary(card: Entry) -> str:
    overall = card["overall"]
    if overall["abs_sdr"] is None:
        return "No prior checkpoint was scored on these benchmarks, so there is no drift to report."
    flagged = [row["benchmark"] for row in card["benchmarks"] if row["reaudit"]]
    return (
        f"Scores moved by {overall['abs_sdr']:.1f} points on average since "
        f"{card['prior']['checkpoint']}, which is "
        f"{'beyond' if overall['reaudit'] else 'within'} the "
        f"{overall['null_p999']:.1f} that sampling alone can give. "
        + (
            f"Flagged on their own: {', '.join(flagged)}."
            if flagged
            else "No benchmark is flagged on its own."
        )
    )


def _drift(row: Entry) -> tuple[str, ...]:
    flag = {None: MISSING, True: "yes", False: "no"}[row["reaudit"]]
    return (*(number(row[key]) for key in ("abs_sdr", "null_mean", "null_p999")), flag)


def _verdict(row: Entry) -> str:
    if row["threshold"] is None:
        return "none set"
    return f"{'pass' if row['passes'] else 'fail'} at {percent(row['threshold'])}"
