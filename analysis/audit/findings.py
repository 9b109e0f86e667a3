"""What an audit found. It is read from the model cards, so that the report agrees with them."""

from collections.abc import Sequence

from analysis.json_types import Entry
from analysis.typeset.numbers import percent
from evaluation.common.text import counted, listed

MOST_NAMED = 5


def compared(cards: Sequence[Entry]) -> list[Entry]:
    """The cards' rows that have a prior score, with the largest change first."""
    rows = [
        row | {key: card[key] for key in ("line", "generation", "checkpoint")}
        for card in cards
        for row in card["benchmarks"]
        if row["sdr"] is not None
    ]
    return sorted(rows, key=lambda row: -row["abs_sdr"])


def flagged(cards: Sequence[Entry]) -> list[Entry]:
    return [row for row in compared(cards) if row["reaudit"] or row["parsing_changed"]]


def needs_reaudit(card: Entry) -> bool:
    return any(row["reaudit"] for row in (card["overall"], *card["benchmarks"]))


def findings(cards: Sequence[Entry]) -> str:
    """Any fall in parsing, then the benchmarks that moved. Empty where there is neither."""
    rows = compared(cards)
    sentences, worst = [], None
    if lost := [row for row in rows if row["parsing_changed"] and _parsing_lost(row) > 0]:
        worst = max(lost, key=_parsing_lost)
        others = f", and in {counted(len(lost) - 1, 'other case')}" if len(lost) > 1 else ""
        sentences.append(f"Parsing fell for {_step(worst, 'parse_rate')} of answers{others}.")
    if moved := [row for row in rows if row["reaudit"]]:
        strict = any(min(row["parse_rate"], row["prior_parse_rate"]) < 1 for row in moved)
        subject = "With unparsed answers counted as wrong, scores" if strict else "Scores"
        sentences.append(f"{subject} moved on {some_named([row['benchmark'] for row in moved])}.")
        falls = [row for row in moved if row["sdr"] < 0]
        first, *rest = falls or moved
        if first is not worst:
            change = "largest " * bool(rest) + ("fall" if falls else "rise")
            sentences.append(f"The {change} is that of {_step(first, 'score')}.")
    elif names := [card["checkpoint"] for card in cards if card["overall"]["reaudit"]]:
        sentences.append(
            f"The scores of {some_named(names)} moved when taken together, with unparsed answers "
            "counted as wrong, though no benchmark stands out."
        )
    return " ".join(sentences)


def some_named(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    if len(names) > MOST_NAMED + 1:
        names = [*names[:MOST_NAMED], counted(len(names) - MOST_NAMED, "other")]
    return listed(names)


def _parsing_lost(row: Entry) -> float:
    return float(row["prior_parse_rate"] - row["parse_rate"])


def _step(row: Entry, key: str) -> str:
    before, after = percent(row[f"prior_{key}"]), percent(row[key])
    return f"{row['checkpoint']} on {row['benchmark']}, from {before} to {after}"
