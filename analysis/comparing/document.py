"""A comparison as blocks: on its own, and as a section of the study's report."""

from collections.abc import Mapping, Sequence

from analysis.comparing.people import has_decided
from analysis.comparing.question import Question
from analysis.comparing.wording import SCORERS, figure
from analysis.json_types import Entry
from analysis.sections.view import unrounded
from analysis.stats.difference import LEVEL
from analysis.typeset.blocks import Blocks, Code, Document, Heading, Paragraph, Table
from analysis.typeset.numbers import p_value
from evaluation.common.text import listed
from evaluation.common.wave_names import WaveNames

MOST_CHARACTERS = 600  # of a text; a pull request's comment holds 65,536
MOST_DOMAINS = 30
_KEYS = "measure by prompts base candidate difference low high p p_holm margin verdict"
_SIDES = ("base", "candidate")
_METHOD = (
    "A difference is the candidate less the base, paired by prompt, with its 95% interval; that "
    "of a share is in points. p has Holm's correction over the measures."
)

Examples = Mapping[str, Sequence[str]]  # by prompt id: its text, and the two sides' answers


def comparison_document(result: Entry, names: WaveNames, examples: Examples) -> Document:
    labels = Question.of_json(result).labels(names)
    blocks = [Paragraph(result["sentence"], lead=True), *_findings(result, labels)]
    blocks += [*_by_domain(result), *_prompts(result, labels, examples)]
    one_wave = result["base"]["week"] == result["candidate"]["week"]
    title = f"Comparison: {result['study']}" + f", {names.one(result['base']['week'])}" * one_wave
    return Document(title, blocks, "SIMULATED DATA. Do not cite it." * result["simulated"])


def report_section(results: list[Entry], names: WaveNames) -> Blocks:
    if results:
        yield Heading("Comparisons")
        yield Paragraph("Every comparison that was made is here. None is corrected for the others.")
    for number, result in enumerate(results, 1):
        question = Question.of_json(result)
        sides = (question.candidate, question.base)
        yield Heading(" against ".join(f"{s.model} {names.when(s.week)}" for s in sides), level=2)
        yield Paragraph(result["sentence"])
        if result["verdict"]:
            yield from _findings(result, question.labels(names), f"comparison_{number}")


def _findings(result: Entry, labels: tuple[str, str], name: str = "") -> Blocks:
    measures = result["measures"]
    others = [each for each in result["verdicts"] if each["by"][0] not in result["by"]]
    if has_decided(result["people"]):
        others = result["verdicts"]
    elif result["people"]:
        yield Paragraph(result["people"]["sentence"])
    yield from (Paragraph(each["sentence"]) for each in others)
    if others and result["by"] == ["people"] and result["verdict"] != "undecided":
        yield Paragraph("Where people have decided, their verdict stands.")
    columns = ("Measure", "Verdict", "Prompts", "Base", "Candidate", "Difference", "Margin", "p")
    rows = [
        (_label(m), m["verdict"], *_figures(m, m), figure(m, "margin"), p_value(m["p_holm"]))
        for m in measures
    ]
    yield Paragraph(f"The base is {labels[0]}, and the candidate is {labels[1]}. {_METHOD}")
    yield Table(columns, rows, name, "Every measure that both have.", unrounded(measures, _KEYS))
    if short := [m["label"] for m in measures if m["low"] * m["high"] > 0 and m["p_holm"] >= LEVEL]:
        yield Paragraph(
            f"The interval leaves out zero for {listed(short)}, but a verdict needs p below "
            f"{LEVEL}. p is stricter: it allows for the number of measures, and is exact for a "
            "pass-or-fail score."
        )
    for by, whose in SCORERS.items():
        if bridged := [m for m in measures if m["by"] == by and m["panel_shift"] is not None]:
            shifts = ", ".join(f"{m['label']} {figure(m, 'panel_shift')}" for m in bridged)
            yield Paragraph(
                f"The {whose} own shift between the waves, as the bridge measures it, is taken "
                f"out of the difference: {shifts}."
            )
    if result["notes"]:
        yield Paragraph(" ".join(result["notes"]))


def _label(measure: Entry) -> str:
    rated = measure["by"] == "people" and not measure["rate"]
    return str(measure["label"] + " (people)" * rated)


def _figures(measure: Entry, row: Entry) -> tuple[object, ...]:
    base, candidate, size, low, high = (
        figure(measure, key, row) for key in ("base", "candidate", "difference", "low", "high")
    )
    return row["prompts"], base, candidate, f"{size} ({low} to {high})"


def _leading(result: Entry) -> Entry:
    return next(m for m in result["measures"] if m["measure"] == result["leading_measure"])


def _by_domain(result: Entry) -> Blocks:
    """Of the leading measure, and any other that is worse or better."""
    shown = [_leading(result)]
    shown += [m for m in result["measures"] if m["verdict"] in ("worse", "better")]
    rows = [
        (_label(measure), row["domain"] or "none", *_figures(measure, row))
        for name, measure in {each["measure"]: each for each in shown}.items()
        for row in result["domains"]
        if row["measure"] == name
    ]
    if len({domain for _, domain, *_ in rows}) > 1:
        caption = "These show where to look, and have no correction for their number."
        caption += f" The first {MOST_DOMAINS}; the JSON has all." * (len(rows) > MOST_DOMAINS)
        columns = ("Measure", "Domain", "Prompts", "Base", "Candidate", "Difference")
        yield from (Heading("By domain"), Table(columns, rows[:MOST_DOMAINS], caption=caption))


def _prompts(result: Entry, labels: tuple[str, str], examples: Examples) -> Blocks:
    if not result["prompts"]:
        return
    measure = _leading(result)
    columns = {"Prompt": "prompt", "Domain": "domain"}
    if not any(row["domain"] for row in result["prompts"]):
        del columns["Domain"]
    rows = [
        (*(row[key] for key in columns.values()), *(_value(measure, row, side) for side in _SIDES))
        for row in result["prompts"]
    ]
    yield Heading("The prompts that moved most")
    yield Table((*columns, "Base", "Candidate"), rows, caption=f"By {_label(measure)}.")
    for prompt, texts in examples.items():
        yield Heading(f"Prompt {prompt}", level=2)
        for label, text in zip(("", *labels), texts, strict=True):
            yield from [Paragraph(f"{label}:")] * bool(label)
            yield from [Code(_shortened(text))] * bool(text or label)


def _value(measure: Entry, row: Entry, side: str) -> str:
    return f"{row[side]:.2g}" if measure["rate"] else figure(measure, side, row)


def _shortened(text: str) -> str:
    """The end is kept, since an answer often stands there."""
    if len(text) <= MOST_CHARACTERS:
        return text
    start, end = text[: MOST_CHARACTERS // 3], text[-MOST_CHARACTERS // 3 :]
    return f"{start.rsplit(' ', 1)[0]}\n[…]\n{end.split(' ', 1)[-1]}"
