"""Why anything is missing or flagged. A note that holds for several parts is given once."""

from collections.abc import Iterable, Iterator

from analysis.terminal.tables import Blocks, Document
from evaluation.common.text import printable

MOST_NAMED = 6


def section(document: Document) -> Blocks:
    notes = [note for said in document["notes"].values() for note in said]
    for shared in (_of_fits, _of_secondary, _of_agreement, _of_stability):
        notes += _merged(shared(document))
    if notes:
        yield printable("\n".join(["Notes", *(f"- {note}" for note in dict.fromkeys(notes))]))


def _merged(notes: Iterable[tuple[str, str]]) -> Iterator[str]:
    places: dict[str, list[str]] = {}
    for note, place in notes:
        places.setdefault(note, []).append(place)
    for note, where in places.items():
        more = f" and {len(where) - MOST_NAMED} more" if len(where) > MOST_NAMED else ""
        yield f"{note} ({', '.join(where[:MOST_NAMED])}{more})"


def _of_fits(document: Document) -> Iterator[tuple[str, str]]:
    for name, fit in document["mixed_models"].items():
        yield from ((note, name) for note in (fit["notes"] if fit else ()))


def _of_secondary(document: Document) -> Iterator[tuple[str, str]]:
    """Only where an estimate is missing. The JSON document also has each fit's dropped terms."""
    for outcome in document["secondary"]:
        estimates = (*outcome["means"], *outcome["contrasts"])
        if outcome["kind"] == "automatic" or any(row["low"] is None for row in estimates):
            yield from ((note, outcome["name"]) for note in outcome["notes"])


def _of_agreement(document: Document) -> Iterator[tuple[str, str]]:
    for row in document["reliability"]:
        if row["reason"]:
            yield f"α: {row['reason']}.", f"{row['criterion']} in week {row['week']}"


def _of_stability(document: Document) -> Iterator[tuple[str, str]]:
    for row in document["stability"]:
        if row["reason"]:
            yield f"ICC: {row['reason']}.", row["model"]
        if (safety := row["safety"]) and safety["reason"] not in (None, row["reason"]):
            yield f"ICC of the safety prompts: {safety['reason']}.", row["model"]
        if left_out := row["prompts_left_out"]:
            note = "ICC leaves out the prompts that lack a rating in some week."
            yield note, f"{left_out} for {row['model']}"
