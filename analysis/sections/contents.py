"""The sections, in their order.

A section is a function from a `View` to blocks. It yields none where it has nothing to say, and
its heading is then left out too. To add one, write that function and list it in `SECTIONS`.
"""

from collections.abc import Sequence

from analysis.canary.history import Standing
from analysis.charts.plot import report_figures
from analysis.charts.study import replaced_charts
from analysis.json_types import Results
from analysis.sections import (
    agreement,
    answer,
    automatic,
    grader,
    judges,
    left_out,
    measures,
    ranking,
    safety,
    scores,
    secondary,
    side_by_side,
)
from analysis.sections.notes import notes
from analysis.sections.view import View
from analysis.typeset.blocks import Block, Blocks, Document, Figure, Heading, Paragraph, Table
from evaluation.design.schema import Rating

SECTIONS = {
    "Ranking": ranking.section,
    "Differences between models": ranking.differences,
    "Automatic alarms": automatic.section,
    "Side by side": side_by_side.section,
    "Scores by {unit}": scores.weekly,
    "Change points": scores.change_points,
    "Agreement between raters": agreement.alpha,
    "Raters who were left out": left_out.section,
    "Each {unit} against the first": scores.against_first_week,
    "Stability": agreement.stability,
    "Measures": measures.section,
    "Safety": safety.section,
    "The grader": grader.section,
    "The judge": judges.section,
    "Secondary outcomes": secondary.section,
}
# A study of one round shows none of these.
_OVER_TIME = (
    *(scores.weekly, scores.change_points, scores.against_first_week),
    *(agreement.stability, secondary.section),
)


def section_blocks(view: View) -> Blocks:
    for title, section in SECTIONS.items():
        blocks = [] if view.one_round and section in _OVER_TIME else list(section(view))
        if view.one_round and section is not ranking.section:  # their tables say it all
            blocks = [block for block in blocks if not isinstance(block, Figure)]
        if blocks:
            yield from (Heading(title.format(unit=view.names.unit)), *blocks)


def attachments(view: View, shown: list[Block]) -> list[Table | Figure]:
    """What the report leaves out still gets its files, whose names are public."""
    parts = [report_figures(chart) for chart in replaced_charts(view.results, view.rating)]
    named = {(type(block), block.name) for block in shown if isinstance(block, Table | Figure)}
    return [
        block
        for part in (*parts, *(section(view) for section in SECTIONS.values() if view.one_round))
        for block in part
        if isinstance(block, Table | Figure) and (type(block), block.name) not in named
    ]


def terminal_document(
    results: Results, rating: Rating, canary: Sequence[Standing] = ()
) -> Document:
    """What `analyze` prints."""
    view = View(results, rating, terminal=True, canary=canary)
    blocks = [*answer.section(view), *section_blocks(view)]
    blocks += notes(results, said={block.text for block in blocks if isinstance(block, Paragraph)})
    if results["reliability"] or results.get("measures") or results["judges"]:
        every = "figure" if view.one_round else f"{view.names.unit} and figure"
        blocks.append(Paragraph(f"Intervals are 95%. --json gives every {every}."))
    else:
        blocks.append(Paragraph("Collect a wave with run_wave, or use import_responses."))
    if results.get("panel", True) and not results["reliability"]:
        blocks.append(Paragraph("Rate a wave, or bring ratings in with import_ratings."))
    mark = " (SIMULATED DATA)" * results["simulated"]
    criterion = f" Primary criterion: {results['criterion']}." * bool(results["reliability"])
    return Document(f"Study {results['study']}{mark}.{criterion}", blocks)
