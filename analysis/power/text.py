"""The power document as text: the chance, the cheapest design, then both side by side."""

from collections.abc import Callable

from analysis.terminal.tables import Blocks, Document, table, with_interval
from evaluation.common.text import counted, printable


def _seats(plan: Document) -> str:
    seats = plan["raters_per_response"]
    lean = seats > 1 and plan["overlap"] < 1
    return f"1, and {seats} on {plan['overlap']:.0%}" if lean else str(seats)


ROWS: dict[str, Callable[[Document], object]] = {
    "Prompts": lambda plan: f"{plan['prompts']:,}",
    "Models": lambda plan: plan["models"],
    "Raters on the panel": lambda plan: plan["raters"],
    "Raters per response": _seats,
    "Bridge items": lambda plan: f"{plan['bridge_items']:,}",
    "Ratings a week": lambda plan: f"{plan['ratings_per_week']:,}",
    "Rater hours a week": lambda plan: f"{plan['rater_hours_per_week']:,.1f}",
}


def blocks(document: Document) -> Blocks:
    given, best = document["design"], document["cheapest"]
    if document["study"]:
        mark = " (SIMULATED DATA)" if document["simulated"] else ""
        yield printable(f"Study {document['study']}{mark}.")
    yield (
        f"If a model drops by d = {document['d']:g} ({document['points']:.2f} points) in week "
        f"{document['week']}, this design raises the alarm by week {given['by_week'][-1]['week']} "
        f"in {given['power']:.0%} of simulated studies."
    )
    if best:
        yield (
            f"The cheapest design found that reaches {document['target']:.0%} takes "
            f"{counted(best['ratings_per_week'], 'rating')} a week, or "
            f"{best['rater_hours_per_week']:,.1f} rater hours."
        )
    plans = {"This design": given} | ({"Cheapest": best} if best else {})
    rows = [(name, *map(cell, plans.values())) for name, cell in ROWS.items()]
    for chances in zip(*(plan["by_week"] for plan in plans.values()), strict=True):
        cells = (with_interval(chance, "power", ".0%") for chance in chances)
        rows.append((f"Caught by week {chances[0]['week']} [95%]", *cells))
    title = (
        f"{document['studies']:,} simulated studies each; ICC {document['icc']:.2f}; "
        f"{document['planned_waves']} planned waves; "
        f"{document['seconds_per_rating']:.0f} s a rating"
    )
    yield from table(title, ("", *plans), rows, text=("",))
    if document["notes"]:
        yield printable("\n".join(["Notes", *(f"- {note}" for note in document["notes"])]))
