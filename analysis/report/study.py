"""Puts the report together."""

from collections.abc import Sequence
from datetime import datetime

from analysis.canary.history import Standing
from analysis.comparing.build import build_comparisons
from analysis.comparing.document import report_section
from analysis.json_types import Results
from analysis.report.limits import limits
from analysis.report.methods import methods
from analysis.sections import answer
from analysis.sections.contents import attachments, section_blocks
from analysis.sections.view import View
from analysis.supplement.departures import brief_departures, service_changes
from analysis.supplement.record import Record
from analysis.typeset.blocks import Block, Document, Heading, Paragraph
from evaluation.common.text import minute


def report_document(
    record: Record, results: Results, written_at: datetime, canary: Sequence[Standing] = ()
) -> Document:
    view = View(results, record.study.design.rating, canary=canary)
    status = "preregistered" if record.preregistration else "not preregistered, and so exploratory"
    services = list(service_changes(record))
    changed = bool(record.inputs.service_changes)
    blocks = [
        *answer.section(view),
        Paragraph(f"Intervals are 95%. The study is {status}. Written {minute(written_at)} UTC."),
        *section_blocks(view),
        *report_section(build_comparisons(record.inputs, record.questions), view.names),
        *(services if changed else ()),
        *methods(record, results),
        *(() if changed or view.one_round else _in_a_sentence(services)),
        *brief_departures(record),
        *limits(record, results),
    ]
    title = f"{'Report on one round' if view.one_round else 'Drift report'}: {record.study.name}"
    return Document(title, blocks, record.notice, attachments(view, blocks))


def _in_a_sentence(section: list[Block]) -> list[Block]:
    """A section that says only that it has nothing."""
    texts = (block.text for block in section if isinstance(block, Heading | Paragraph))
    return [Paragraph(". ".join(texts))]
