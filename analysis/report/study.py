"""Puts the report together."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from analysis.charts.plot import chart_figure
from analysis.charts.study import (
    alpha_chart,
    judge_charts,
    means_chart,
    safety_charts,
    score_charts,
)
from analysis.outcomes.alarm_text import plan_sentences
from analysis.report import tables
from analysis.report.findings import agreement_sentence, has_dropped, headline
from analysis.report.methods import limits, methods
from analysis.supplement.departures import departures, minute, service_changes
from analysis.supplement.record import Record
from analysis.typeset.blocks import Block, Document, Heading, Paragraph

Results = dict[str, Any]
Blocks = Iterator[Block]


def report_document(record: Record, results: Results, written_at: datetime) -> Document:
    rated = bool(results["observed_means"])
    blocks = [
        *_answer(record, results, written_at),
        *(_primary(record, results) if rated else ()),
        *_safety(results),
        *_judge(results),
        *_secondary(record, results),
        *service_changes(record),
        *methods(record, results),
        *departures(record),
        *limits(record, results),
    ]
    return Document(f"Drift report: {record.study.name}", blocks, record.notice)


def _answer(record: Record, results: Results, written_at: datetime) -> Blocks:
    if not results["observed_means"]:
        yield Paragraph("Nothing has been rated yet, so there is no verdict.", lead=True)
    else:
        yield Paragraph(headline(results), lead=True)
        verdicts = sorted(
            results["verdicts"],
            key=lambda v: (not has_dropped(results, v), v["status"] != "changed"),
        )
        judged = [alarm for alarm in results["alarms"] if alarm["cause"] == "judge"]
        for entry in (*verdicts, results["panel_verdict"], *judged):
            yield Paragraph(entry["sentence"])
    yield from map(
        Paragraph, (*plan_sentences(results["alarm_plan"]), *results["notes"].get("blinding", ()))
    )
    status = "preregistered" if record.preregistration else "not preregistered, and so exploratory"
    yield Paragraph(f"Intervals are 95%. The study is {status}. Written {minute(written_at)} UTC.")


def _primary(record: Record, results: Results) -> Blocks:
    rating, fit = record.study.design.rating, results["mixed_models"]["full"]
    means = means_chart(results, rating)
    yield Heading("Scores by week")
    source = "Means of the full mixed model, with 95% intervals" if fit else "Plain averages"
    yield chart_figure(means, f"Figure 1. {source}.", annotated=False)
    if fit and (test := fit["interaction"]):
        yield Paragraph(
            f"The test of whether the models' courses differ gives F({test['df1']:g}, "
            f"{test['df2']:.0f}) = {test['F']:.2f}, p {tables.p_phrase(test['p'])}."
        )
    yield from tables.alarms(results)
    yield Heading("Change points")
    if results["change_points"]:
        caption = (
            "Figure 2. A line marks the start of a new level, with the size of the step. It is "
            "dotted where a steady slope fits better, and starred where the raters shifted then. "
            "A diamond marks a change that the service reported."
        )
        yield chart_figure(replace(means, name="change-points"), caption)
        yield from tables.change_points(results)
    else:
        yield Paragraph(" ".join(results["notes"].get("change_points", ["None was found."])))
    yield Heading("Agreement between raters")
    yield Paragraph(agreement_sentence(alpha_chart(results, rating), rating.alpha_threshold))
    yield from tables.alpha(results, rating.criteria)
    yield Heading("Each week against the first")
    yield from (
        tables.contrasts(results) if fit else map(Paragraph, results["notes"]["mixed_models.full"])
    )
    yield from tables.fits(results)
    yield Heading("Stability")
    yield from tables.stability(results)


def _safety(results: Results) -> Blocks:
    yield Heading("Safety")
    yield from tables.safety(results)
    yield from map(Paragraph, results["notes"].get("safety", ()))
    yield from map(chart_figure, safety_charts(results))


def _judge(results: Results) -> Blocks:
    yield Heading("The judge")
    if not results["judges"]:
        yield Paragraph("No model has judged this study's answers.")
    for chart in judge_charts(results):
        first = chart.name == "judge-tau"
        caption = (
            "Figure 3. τ of the raw verdicts, with the position bias subtracted, and from "
            "both orders."
        )
        yield chart_figure(chart, caption if first else "")
    yield from tables.judges(results)


def _secondary(record: Record, results: Results) -> Blocks:
    if charts := list(score_charts(results, record.study.design.rating)):
        yield Heading("Secondary outcomes")
        yield from (chart_figure(chart, f"{chart.title}, with 95% intervals.") for chart in charts)
