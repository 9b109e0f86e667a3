"""The sentences and cells of the panel page."""

from collections.abc import Callable

from analysis.typeset.numbers import SIGNED, display_number
from evaluation.common.text import counted
from ratings.agreement.alpha import Agreement, alpha_text
from ratings.panel_report import figures
from ratings.panel_report.figures import Figure
from ratings.panel_report.leniency_flags import leniency_limit
from ratings.panel_report.report import PanelReport, RaterReport


def panel_context(report: PanelReport) -> dict[str, object]:
    facts = report.facts
    threshold = facts.wave.study.design.rating.alpha_threshold
    steps = [step for step in report.alpha_so_far if step.alpha is not None]
    floor = min([0.0, *(value for s in steps for value in (s.alpha, s.low) if value is not None)])
    return {
        "report": report,
        "headline": f"{_progress_sentence(report)} {_flag_sentence(report)}".strip(),
        "alpha": alpha_text(facts.agreement, threshold),
        "alpha_steps": [_alpha_step(step, floor) for step in steps],
        "threshold_at": _place(threshold, floor),
        "raters": [_rater_card(rater) for rater in report.raters],
        "rules": figures,
        "leniency_limit": f"{leniency_limit(facts.wave.study.design.rating.scale):g}",
    }


def _progress_sentence(report: PanelReport) -> str:
    wave, seats = report.facts.wave, report.facts.seats
    done = seats.rated + seats.declined
    total = done + seats.waiting + seats.vacant
    if not done:
        return f"Nothing has been rated in {wave}{'' if wave.frozen_at else ' yet'}."
    if done == total and seats.declined:
        return f"{wave.title} has no task left, but {seats.declined:,} could not be rated."
    if done == total:
        return f"{wave.title} is fully rated."
    return f"{wave.title} has {done:,} of its {counted(total, 'task')} done."


def _flag_sentence(report: PanelReport) -> str:
    sentences, checked = [], False
    for rater in report.raters:
        leaning = "is lenient" if (rater.leniency.value or 0) > 0 else "is harsh"
        habits = {
            f"{leaning} ({_signed(rater.leniency.value or 0)} points)": rater.harsh_or_lenient,
            "may be rushing": rater.rushing,
            "gives one score throughout": rater.one_score,
        }
        if raised := [habit for habit, flag in habits.items() if flag.raised]:
            sentences.append(f"{rater.progress.name} {' and '.join(raised)}.")
        checked |= any(flag.raised is False for flag in habits.values())
    # Silent where no rule could be applied: that is not a clean bill.
    return " ".join(sentences) or ("No rater is flagged." if checked else "")


def _alpha_step(step: Agreement, floor: float) -> dict[str, object]:
    values = {"alpha": step.alpha, "low": step.low, "high": step.high}
    known = {name: value for name, value in values.items() if value is not None}
    return {
        "ratings": f"{step.ratings:,}",
        "text": {name: display_number(value, "z.3f") for name, value in known.items()},
        "at": {name: _place(value, floor) for name, value in known.items()},
    }


def _place(alpha: float, floor: float) -> str:
    return f"{(alpha - floor) / (1 - floor):.1%}"


def _rater_card(rater: RaterReport) -> dict[str, object]:
    leniency, progress = rater.leniency, rater.progress
    spread = (
        f"{_signed(leniency.low)} to {_signed(leniency.high)}"
        if leniency.low is not None and leniency.high is not None
        else "no interval from one prompt"
    )
    within = _beside(rater.within_one, _percent, "{} within a point")
    shift = _beside(rater.bridge_shift, _signed, "{} on average")
    return {
        "progress": progress,
        "done": progress.rated + progress.declined,
        "total": progress.rated + progress.declined + progress.waiting,
        "cells": [
            _cell("Leniency", leniency, _signed, "points", spread),
            _cell("Agreement", rater.same_score, _percent, "same score", within),
            _cell("Bridge items", rater.bridge_repeats, _percent, "repeated", shift),
            _cell("Time per item", rater.seconds, "{:.1f}".format, "seconds", "median"),
        ],
        "flags": [
            ("Harsh or lenient", rater.harsh_or_lenient),
            ("Rushing", rater.rushing),
            ("One score throughout", rater.one_score),
        ],
    }


def _cell(
    title: str, figure: Figure, show: Callable[[float], str], unit: str, detail: str
) -> dict[str, str | None]:
    if figure.value is None:
        return {"title": title, "value": None, "detail": figure.reason}
    value, basis = show(figure.value), counted(figure.count, "item")
    return {"title": title, "value": value, "unit": unit, "detail": detail, "basis": basis}


def _beside(figure: Figure, show: Callable[[float], str], sentence: str) -> str:
    return "" if figure.value is None else sentence.format(show(figure.value))


def _percent(share: float) -> str:
    return f"{share:.0%}"


def _signed(points: float) -> str:
    return display_number(points, SIGNED)
