"""Puts the report together."""

from collections.abc import Sequence
from datetime import datetime

from analysis.canary.history import Standing
from analysis.comparing.build import build_comparisons
from analysis.comparing.document import report_section
from analysis.json_types import Results
from analysis.report.methods import limits, methods
from analysis.sections import answer
from analysis.sections.contents import section_blocks
from analysis.sections.view import View
from analysis.supplement.departures import brief_departures, service_changes
from analysis.supplement.record import Record
from analysis.typeset.blocks import Document, Paragraph
from evaluation.common.text import minute


def report_document(
    record: Record, results: Results, written_at: datetime, canary: Sequence[Standing] = ()
) -> Document:
    view = View(results, record.study.design.rating, canary=canary)
    status = "preregistered" if record.preregistration else "not preregistered, and so exploratory"
    blocks = [
        *answer.section(view),
        Paragraph(f"Intervals are 95%. The study is {status}. Written {minute(written_at)} UTC."),
        *section_blocks(view),
        *report_section(build_comparisons(record.inputs, record.questions), view.names),
        *service_changes(record),
        *methods(record, results),
        *brief_departures(record),
        *limits(record, results),
    ]
    return Document(f"Drift report: {record.study.name}", blocks, record.notice)
