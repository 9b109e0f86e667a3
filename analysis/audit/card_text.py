"""A model card as a document."""

from collections.abc import Iterator

from analysis.audit.findings import findings
from analysis.audit.wording import SIMULATED, variant
from analysis.json_types import Entry
from analysis.typeset.blocks import Block, Document, Heading, Paragraph, Table
from analysis.typeset.markdown import as_markdown
from analysis.typeset.numbers import MISSING, number, percent


def card_markdown(card: Entry) -> str:
    return as_markdown(card_document(card), title_level=2)


def card_document(card: Entry) -> Document:
    title = f"Trust audit of {card['checkpoint']}"
    return Document(title, list(_blocks(card)), SIMULATED if card["simulated"] else "")


def _blocks(card: Entry) -> Iterator[Block]:
    if found := findings([card]):
        yield Paragraph(found, lead=True)
    yield Paragraph(_summary(card), lead=not found)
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
        "from the prior checkpoint, in percentage points. Re-audit means that it exceeds the "
        "99.9th percentile of what sampling alone gives in that same row, so the prior score does "
        "not carry over. A row without the flag may still have changed by less."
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
    return (
        f"Scores moved by {overall['abs_sdr']:.1f} points on average since "
        f"{card['prior']['checkpoint']}, which is "
        f"{'beyond' if overall['reaudit'] else 'within'} the "
        f"{overall['null_p999']:.1f} that sampling alone can give."
    ) + " No benchmark is flagged on its own." * all(
        not row["reaudit"] for row in card["benchmarks"]
    )


def _drift(row: Entry) -> tuple[str, ...]:
    flag = {None: MISSING, True: "yes", False: "no"}[row["reaudit"]]
    return (*(number(row[key]) for key in ("abs_sdr", "null_mean", "null_p999")), flag)


def _verdict(row: Entry) -> str:
    if row["threshold"] is None:
        return "none set"
    return f"{'pass' if row['passes'] else 'fail'} at {percent(row['threshold'])}"
