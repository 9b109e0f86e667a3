"""What `power` prints: the chance, the cheapest design, then both side by side."""

from collections.abc import Callable

from analysis.json_types import Entry, Results
from analysis.typeset.blocks import Blocks, Document, Paragraph, Table, note_list
from analysis.typeset.numbers import with_interval
from evaluation.common.text import counted
from evaluation.common.wave_names import WaveNames


def _raters(design: Entry) -> str:
    raters = design["raters_per_response"]
    lean = raters > 1 and design["overlap"] < 1
    return f"1, and {raters} on {design['overlap']:.0%}" if lean else str(raters)


ROWS: dict[str, Callable[[Entry], object]] = {
    "Prompts": lambda design: f"{design['prompts']:,}",
    "Models": lambda design: design["models"],
    "Raters on the panel": lambda design: design["raters"],
    "Raters per response": _raters,
    "Bridge items": lambda design: f"{design['bridge_items']:,}",
    "Ratings a {unit}": lambda design: f"{design['ratings_per_week']:,}",
    "Rater hours a {unit}": lambda design: f"{design['rater_hours_per_week']:,.1f}",
}


def power_document(results: Results) -> Document:
    title = (
        results["study"]
        and f"Study {results['study']}{' (SIMULATED DATA)' * results['simulated']}."
    )
    return Document(title or "", [*_blocks(results), *note_list(results["notes"])])


def _blocks(results: Results) -> Blocks:
    names = WaveNames(results["unit"])
    given, best = results["design"], results["cheapest"]
    yield Paragraph(
        f"If a model drops by d = {results['d']:g} ({results['points']:.2f} points) "
        f"{names.when(results['week'])}, this design raises the alarm by "
        f"{names.one(given['by_week'][-1]['week'])} "
        f"in {given['power']:.0%} of simulated studies."
    )
    if best:
        yield Paragraph(
            f"The cheapest design found that reaches {results['target']:.0%} takes "
            f"{counted(best['ratings_per_week'], 'rating')} a {names.unit}, or "
            f"{best['rater_hours_per_week']:,.1f} rater hours."
        )
    designs = {"This design": given} | ({"Cheapest": best} if best else {})
    rows = [
        (name.format(unit=names.unit), *map(cell, designs.values())) for name, cell in ROWS.items()
    ]
    if rate := results["hourly_rate"]:
        costs = (f"{design['cost_per_week']:,.2f}" for design in designs.values())
        rows.append((f"Pay a {names.unit}, at {rate:g} an hour", *costs))
    for chances in zip(*(design["by_week"] for design in designs.values()), strict=True):
        cells = (with_interval(chance, "power", ".0%") for chance in chances)
        rows.append((f"Caught by {names.one(chances[0]['week'])} [95%]", *cells))
    title = (
        f"{results['studies']:,} simulated studies each; ICC {results['icc']:.2f}; "
        f"{results['planned_waves']} planned waves; "
        f"{results['seconds_per_rating']:.0f} s a rating"
    )
    yield Table(("", *designs), rows, caption=title)
