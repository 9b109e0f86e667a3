"""How far each judge can be trusted, in sentences and as a scorecard."""

from analysis.json_types import Entry, Results
from analysis.sections.view import MOST_ROWS, Cell, Columns, View, estimate, unrounded
from analysis.typeset.blocks import Blocks, Paragraph
from analysis.typeset.numbers import p_phrase, with_interval
from evaluation.common.text import counted

_SHARES = {
    "accuracy": "Accuracy",
    "accuracy_both_orders": "Right in both orders",
    "consistency": "Consistency",
}
_PARTS = (*_SHARES, "accuracy_without_ties", "kappa")
_TERMS = {
    "accuracy": " Accuracy is the share of verdicts that are people's, ties included.",
    "consistency": " Consistency is the share of pairs that are decided alike in both orders.",
    "kappa": " Cohen's κ is 0 for chance and 1 for full agreement with people.",
}


def latest_scored(results: Results) -> list[Entry]:
    """Each judge's latest wave that people rated, else its latest. 0.1.0 stored no scorecard."""
    rows = [row for row in results.get("judges", ()) if _has(row, "accuracy", "consistency")]
    latest = {row["judge"]: row for row in sorted(rows, key=lambda row: _has(row, "accuracy"))}
    return sorted(latest.values(), key=lambda row: (-_value(row["scorecard"]), row["judge"]))


def _has(row: Entry, *parts: str) -> bool:
    return any(row.get("scorecard", {}).get(part) for part in parts)


def _value(card: Entry) -> float:
    return card["accuracy"]["value"] if card["accuracy"] else -1


def judges_headline(results: Results) -> str:
    """For a study that has nothing but judgments."""
    rated = [row for row in latest_scored(results) if _has(row, "accuracy")]
    if len(rated) < 2:
        return " ".join(_agreement(row) for row in (rated or latest_scored(results))[:1])
    most, least = (f"{_value(r['scorecard']):.0%} ({r['judge']})" for r in (rated[0], rated[-1]))
    return f"The {len(rated)} judges agree with people on {least} to {most} of their verdicts."


def _agreement(row: Entry) -> str:
    card = row["scorecard"]
    claims = {
        "accuracy": "agrees with people on {:.0%} of its verdicts",
        "consistency": "decides {:.0%} of the pairs alike in both orders",
    }
    said = (text.format(card[part]["value"]) for part, text in claims.items() if card[part])
    return f"The judge {row['judge']} {', and '.join(said)}."


def _sentences(row: Entry) -> str:
    card, text = row["scorecard"], _agreement(row)
    rated = [name for name, own in card["domains"].items() if own["accuracy"]]
    if rated := sorted(rated, key=lambda name: _value(card["domains"][name])):
        low, high = (card["domains"][name]["accuracy"] for name in (rated[0], rated[-1]))
        if low["high"] < high["low"]:
            text += (
                f" Its accuracy runs from {low['value']:.0%} in {rated[0]} to "
                f"{high['value']:.0%} in {rated[-1]}."
            )
    if card["order_p"] is not None and card["order_p"] < 0.05:
        text += (
            f" The order matters: {counted(card['always_first'], 'pair')} went to the first answer "
            f"both times and {card['always_second']:,} to the second ({p_phrase(card['order_p'])})."
        )
    if row["missing"]:
        text += f" Left out: {counted(row['missing'], 'comparison')} without a verdict."
    return text


def section(view: View) -> Blocks:
    if not (latest := latest_scored(view.results)):
        return
    yield from (Paragraph(_sentences(row)) for row in latest)
    rows = [row | row["scorecard"] for row in latest]
    has = [part for part in _PARTS if any(row[part] for row in rows)]
    # Without the signs, four intervals fit the width of a terminal.
    figures: Columns = {_SHARES[part]: _percent(part) for part in _SHARES if part in has}
    figures |= {"κ": estimate("value", of="kappa")} if "kappa" in has else {}
    which: Columns = {"Judge": "judge"}
    if len({row["week"] for row in view.results["judges"]}) > 1:
        which["Week"] = "week"
    caption = "The judge's scorecard, with shares in percent."
    caption += "".join(term for part, term in _TERMS.items() if part in has)
    yield from view.table(caption, rows, which | figures, name="scorecard", csv=_csv(view.results))
    rows = [
        row | own | {"domain": domain}
        for row in latest
        for domain, own in row["scorecard"]["domains"].items()
    ]
    caption = "The same by domain (exploratory)."
    if view.terminal and len(rows) > MOST_ROWS:
        rows, caption = rows[:MOST_ROWS], f"{caption} The first {MOST_ROWS} of {len(rows)}."
    yield from view.table(caption, rows, {"Judge": "judge", "Domain": "domain"} | figures)


def _percent(part: str) -> Cell:
    def cell(row: Entry) -> str:
        share = row[part] and {key: 100 * row[part][key] for key in ("value", "low", "high")}
        return with_interval(share, "value", ".0f")

    return cell


def _csv(results: Results) -> list[list[object]]:
    rows = [
        row | {"domain": domain, "measure": part} | card[part]
        for row in results["judges"]
        for domain, card in (("", row["scorecard"]), *row["scorecard"]["domains"].items())
        for part in _PARTS
        if card[part]
    ]
    return unrounded(rows, "judge week domain measure value low high n")
