"""Each judge's bias, agreement with people, strengths and drift."""

from collections.abc import Iterator

from analysis.terminal.tables import MISSING, Blocks, Document, interval, number, recent, table
from evaluation.common.text import printable

_NAMES = ("Judge",)


def section(document: Document) -> Blocks:
    title, entries = recent("Judges: position bias, and τ against people", document["judges"])
    if not entries:
        return
    yield from table(
        title,
        ("Judge", "Week", "Bias to A", "95% interval", "τ raw", "corrected", "both orders"),
        (
            (
                each["judge"] + (" (flagged)" if each["flagged"] else ""),
                *(each["week"], number(each["position_bias"], "+z.2f"), _range(each)),
                *(number(each[f"tau_{kind}"]) for kind in ("raw", "corrected", "both_orders")),
            )
            for each in entries
        ),
        text=_NAMES,
    )
    yield from table(
        "Strengths in each judge's latest week, in log-odds",
        ("Judge", "Week", "Model", "By judge", "95% interval", "By people", "95% interval"),
        (row for each in {e["judge"]: e for e in entries}.values() for row in _strengths(each)),
        text=_NAMES,
    )
    yield from table(
        "How often the longer answer wins, and its log-odds for twice the length",
        ("Judge", "Week", "By judge", "By people", "Log-odds", "95% interval"),
        (
            (
                *(each["judge"], each["week"], number(length["longer_wins"], ".0%")),
                number(length["human_longer_wins"], ".0%"),
                *(number(length["log_odds"], "+z.2f"), _range(length)),
            )
            for each in entries
            if (length := each["length_preference"])
        ),
        text=_NAMES,
    )
    yield from table(
        "The judge's own drift, on the fixed pairs",
        ("Judge", "Week", "Against week", "Verdicts changed", "Shift to A"),
        (
            (
                *(each["judge"], each["week"], drift["baseline_week"]),
                *(f"{drift['changed']} of {drift['pairs']}", number(drift["shift"], "+z.2f")),
            )
            for each in entries
            if (drift := each["drift"])
        ),
        text=_NAMES,
    )
    if notes := list(_notes(entries)):
        yield printable("\n".join(["Notes on the judges", *notes]))


def _range(row: Document) -> str:
    return interval(row, spec="z.2f")


def _strengths(entry: Document) -> Iterator[list[object]]:
    for model in sorted({*(entry["strengths"] or ()), *(entry["human_strengths"] or ())}):
        row = [entry["judge"], entry["week"], model]
        for by in ("strength", "human_strength"):
            if (value := (entry[f"{by}s"] or {}).get(model)) is None:
                row += [MISSING, MISSING]
            else:
                row += [number(value, "+z.2f"), _range(entry[f"{by}_intervals"][model])]
        yield row


def _notes(entries: list[Document]) -> Iterator[str]:
    for note in dict.fromkeys(note for each in entries for note in each["notes"]):
        noted = [f"{e['judge']}, week {e['week']}" for e in entries if note in e["notes"]]
        everywhere = len(noted) == len(entries)
        yield f"- {note}" + ("" if everywhere else f" ({'; '.join(noted)})")
