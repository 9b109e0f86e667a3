"""The report's sections that a study's page shows too."""

from typing import Any

from django.urls import reverse

from analysis.pages.overview import Overview
from analysis.sections import agreement, grader, measures, ranking, safety, scorecard
from analysis.sections.view import View
from analysis.typeset.blocks import Document, Figure
from analysis.typeset.html import page_blocks

_OF_ONE_ROUND = {
    "Ranking": ranking.section,
    "Differences between models": ranking.differences,
    "Agreement between raters": agreement.alpha,
    "Measures": measures.section,
    "Safety": safety.section,
    "The grader": grader.section,
}


def page_sections(overview: Overview) -> dict[str, list[dict[str, Any]]]:
    """By title, those that have something to say."""
    if not overview.has_figures:
        return {}
    view, study = View(overview.results, overview.study.design.rating), overview.study
    sections = (_OF_ONE_ROUND if ranking.headline(view.results) else {}) | {
        "The judge": scorecard.section
    }
    found = {}
    for title, section in sections.items():
        blocks = [b for b in section(view) if title == "Ranking" or not isinstance(b, Figure)]
        if shown := page_blocks(Document(title, blocks)):
            found[title] = shown
        for figure in (block for block in shown if block["kind"] == "figure"):
            address = reverse("analysis:chart", args=[study.name, figure["name"], "svg"])
            figure["file"] = address.removesuffix(".svg")
    return found
