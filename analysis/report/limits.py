"""What the report cannot show."""

from collections.abc import Iterator

from analysis.json_types import Results
from analysis.sections.notes import about_time
from analysis.supplement.record import Record
from analysis.typeset.blocks import Block, Heading, Paragraph


def limits(record: Record, results: Results) -> Iterator[Block]:
    yield Heading("Limits")
    one_round = bool(results["ranking"])
    yield from _limits_of_one_round(record) if one_round else _limits_over_time(record, results)
    if record.inputs.open_weeks:
        yield Paragraph(
            f"The ratings of {record.inputs.wave_names.several(record.inputs.open_weeks)} "
            "can still change."
        )
    if fit := results["mixed_models"]["full"]:
        yield from (Paragraph(n) for n in fit["notes"] if not (one_round and about_time(n)))


def _limits_of_one_round(record: Record) -> Iterator[Block]:
    yield Paragraph(
        f"The results hold for these prompts{' and raters' * (not record.ratings.empty)}, at one "
        "time. Models that cannot be told apart may still differ: the intervals say by how much. "
        "The tests are not corrected for the number of measures."
    )


def _limits_over_time(record: Record, results: Results) -> Iterator[Block]:
    yield Paragraph(
        "The study shows what changed and when, on these prompts. It cannot show why. A change "
        "that only just raised an alarm tends to be overstated. Results by domain or by prompt "
        "are exploratory."
    )
    if results["automatic_verdicts"]:
        yield Paragraph(
            "An automatic score checks one thing, and a change of wording is neither better nor "
            "worse. Its description is chosen after the fact and is no test. Where no change was "
            "found, a small one is still possible. A service that sends whole waves to different "
            "back ends is reported as having changed."
        )
    if not record.ratings.empty:
        yield Paragraph(
            "People's scores hold for these raters. What they rule out is a lasting change, not "
            "a dip of one wave. Secondary outcomes are not corrected for their number."
        )
    if any(verdict["bridged"] is False for verdict in results["verdicts"]):
        yield Paragraph("Without bridge ratings, a shift of the raters can hide or mimic a change.")
