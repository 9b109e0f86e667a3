"""What the raters (S2) and the judge and the grader (S5) are told."""

from collections.abc import Iterator

from analysis.supplement.record import Record
from analysis.typeset.blocks import Block, Code, Document, Heading, Paragraph, Table
from evaluation.design.rubrics import rubric_for
from evaluation.grader.prompt import instructions, material
from evaluation.judge.prompt import SYSTEM, USER_TEMPLATE


def rubrics_document(record: Record) -> Document:
    return Document(f"S2. Rubrics: {record.study.name}", list(_rubrics(record)), record.notice)


def _rubrics(record: Record) -> Iterator[Block]:
    if not record.has_panel and record.inputs.grades.empty:
        yield Paragraph("This study is measured automatically, so it has none.")
        return
    rating = record.study.design.rating
    yield Paragraph(
        f"Responses are scored in whole numbers from {rating.scale[0]} to {rating.scale[1]} on: "
        f"{', '.join(rating.criteria)}. The primary criterion is {rating.primary_criterion}."
    )
    if not any(record.study.rubrics.values()):
        yield Paragraph("The study stores no descriptions of the scores.")
        return
    if any(wave.imported for wave in record.waves):
        yield Paragraph(
            "These are the rubrics of Driftline's rating page. The study holds imported data, "
            "and whoever rated elsewhere may have had other instructions."
        )
    if any(c.startswith("rubrics.") for each in record.amendments for c in each.changes):
        yield Paragraph("The rubrics were amended during the study. S6 has the earlier wording.")
    for domain in dict.fromkeys(prompt.domain for prompt in record.prompts):
        yield Heading(domain or "Prompts without a domain")
        for criterion in rating.criteria:
            rubric = rubric_for(record.study.rubrics, domain, criterion, rating.scores)
            yield Heading(criterion, level=2)
            yield Paragraph(rubric.question or "No description.")
            if any(rubric.levels.values()):
                yield Table(("Score", "Meaning"), list(rubric.levels.items()))


def judge_text() -> str:
    return f"[system]\n{SYSTEM}\n\n[user]\n{USER_TEMPLATE}\n"


def grader_text(record: Record) -> str:
    domains = dict.fromkeys(prompt.domain for prompt in record.prompts)
    parts = [f"[system, for {d or 'no domain'}]\n{instructions(record.study, d)}" for d in domains]
    example = material("PROMPT", "REFERENCE", "RESPONSE")
    return "\n\n".join([*parts, f"[user]\n{example}\n"])


def judge_document() -> Document:
    blocks: list[Block] = [
        Paragraph(
            "The prompt is the same in every study. {prompt} stands for the prompt's text, "
            "{a} for the response shown first and {b} for the other."
        ),
        Heading("System message"),
        Code(SYSTEM),
        Heading("User message"),
        Code(USER_TEMPLATE),
    ]
    return Document("S5. Judge prompt", blocks)
