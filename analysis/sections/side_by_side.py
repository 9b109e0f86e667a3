"""The comparisons by people that have ended."""

from analysis.json_types import Results
from analysis.sections.view import Columns, View, unrounded, value
from analysis.side_by_side.wording import finding, lean_sentence, sentence, title
from analysis.typeset.blocks import Blocks, Paragraph
from analysis.typeset.numbers import SIGNED
from evaluation.common.wave_names import WaveNames

MOST_SHOWN = 6  # in the terminal, the latest
_METHOD = (
    "Each rater saw both answers to a prompt, unnamed and in random order. Prompts came in a "
    "seeded random order, and a comparison ended at the first pair that decided it. The interval "
    "is a betting confidence sequence (Waudby-Smith and Ramdas 2024), which holds however often "
    "it is looked at. The mean of a comparison that stopped early tends to overstate a difference."
)
_BY_RATER: Columns = {
    "Rater": "rater",
    "Pairs": "pairs",
    "Mean preference": value("preference", SIGNED),
    "Left won": "left",
    "Right won": "right",
}


def latest_findings(results: Results) -> list[str]:
    """For each model, what people last found."""
    latest = {each["candidate"]: each for each in results.get("side_by_side", ())}
    return [finding(each, WaveNames.of_results(results)) for each in latest.values()]


def section(view: View) -> Blocks:
    outcomes = view.results.get("side_by_side", [])
    for number, each in enumerate(outcomes[-MOST_SHOWN:] if view.terminal else outcomes, 1):
        yield Paragraph(sentence(each, view.names))
        yield from view.table(
            f"{title(each, view.names)}, by rater.",
            each["raters"],
            _BY_RATER,
            name=f"side_by_side_{number}",
            csv=unrounded(each["raters"], "rater pairs preference left right"),
        )
        if each["raters"]:
            yield Paragraph(lean_sentence(each["lean"]))
    if outcomes and not view.terminal:
        yield Paragraph(_METHOD)
