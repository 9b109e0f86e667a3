"""What departed from a study's plan, for the reproduction notes and the report alike."""

from collections.abc import Iterator, Sequence

from analysis.supplement import history
from analysis.supplement.record import Record
from analysis.typeset.blocks import Block, Heading, Paragraph, Table
from evaluation.common.text import comma_list, counted, listed, minute

NONE = "None."


def plan_sentence(record: Record) -> str:
    if not (frozen := record.preregistration):
        return "The study was not preregistered, so all of its results are exploratory."
    when = "before any wave was collected"
    if frozen.weeks_collected:
        waves = record.inputs.wave_names.several(frozen.weeks_collected)
        when = f"after {waves}, whose results are therefore exploratory"
    later = sum(each.created_at >= frozen.created_at for each in record.amendments)
    return (
        f"The plan was frozen on {minute(frozen.created_at)} UTC, {when}. Its SHA-256 is "
        f"{frozen.sha256}. It has had {counted(later, 'amendment')} since."
        + " Results that rest on an amendment are exploratory."
        * bool(later)
    )


def departures(record: Record) -> Iterator[Block]:
    yield Heading("The plan, and departures from it")
    yield Paragraph(plan_sentence(record))
    yield from section(
        "Amendments",
        ("Time (UTC)", "Reason", "Changes"),
        [(minute(a.created_at), a.reason, "\n".join(a.changes)) for a in record.amendments],
    )
    if record.void_waves:
        yield from section(
            "Void waves, which count in no result",
            ("Wave", "Voided (UTC)", "The lead's reason"),
            [
                (w.number, minute(w.voided_at), w.void_reason)
                for w in record.void_waves
                if w.voided_at
            ],
        )
    if record.has_panel:
        yield from _of_the_panel(record)
    yield from _calendar(record)


def brief_departures(record: Record) -> Iterator[Block]:
    """The same, with one sentence in place of the parts that are empty."""
    blocks, empty = list[Block](), []
    for block in departures(record):
        if block == Paragraph(NONE) and isinstance(title := blocks[-1], Heading):
            empty.append(title.text.lower())
            blocks.pop()
        else:
            blocks.append(block)
    none = [Paragraph(f"There were none of these: {listed(empty)}.")] if empty else []
    yield from (*blocks[:2], *none, *blocks[2:])


def _of_the_panel(record: Record) -> Iterator[Block]:
    yield from section(
        "Waivers",
        ("Wave", "Check", "Time (UTC)", "The lead's reason"),
        [(str(w.wave), w.kind, minute(w.created_at), w.reason) for w in record.waivers],
    )
    yield from section(
        "Calibration waivers",
        ("For", "Time (UTC)", "The lead's reason"),
        [(whom, minute(at), reason) for whom, at, reason in record.calibration_waivers],
    )
    yield Heading("Blinding", level=2)
    unblinded = comma_list(record.unblinded_raters)
    yield Paragraph(f"Raters on record as also being a lead, who sees the models: {unblinded}.")
    names = record.inputs.wave_names
    early = comma_list(f"{names.one(week)} on {minute(at)} UTC" for week, at in record.unblindings)
    yield Paragraph(f"Waves whose scores by model a lead unblinded before closing them: {early}.")


def _calendar(record: Record) -> Iterator[Block]:
    yield Heading("Departures from the calendar", level=2)
    if history.skipped_weeks(record) or any(wave.week_forced for wave in record.waves):
        yield from _off_calendar(record)
    else:
        yield Paragraph(NONE)
    columns = (record.inputs.wave_names.unit.capitalize(), "Model", "Failed", "Not asked")
    yield from section("Missing responses", columns, history.missing_responses(record))


def _off_calendar(record: Record) -> Iterator[Block]:
    forced = comma_list(wave for wave in record.waves if wave.week_forced)
    yield Paragraph(f"Set by the lead against the calendar: {forced}.")
    skipped = comma_list(map(record.inputs.wave_names.one, history.skipped_weeks(record)))
    yield Paragraph(f"Skipped: {skipped}.")


def service_changes(record: Record) -> Iterator[Block]:
    rows = [
        (
            each["model"],
            each["week"],
            each["what"],
            comma_list(each["before"]),
            comma_list(each["after"]),
        )
        for each in record.inputs.service_changes
    ]
    reported = any(r["returned_model"] or r["fingerprint"] for r in record.weekly_responses)
    otherwise = (
        "No returned model id changed, and no fingerprint beyond its usual rotation. "
        "A service can change without changing them."
        if reported
        else "Not known: no returned model id or fingerprint is recorded."
    )
    unit = record.inputs.wave_names.unit
    columns = ("Model", unit.capitalize(), "What", "Before", f"In that {unit}")
    yield from section("Service changes", columns, rows, otherwise, level=1)


def section(
    title: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
    otherwise: str = NONE,
    level: int = 2,
) -> Iterator[Block]:
    yield Heading(title, level)
    yield Table(columns, rows) if rows else Paragraph(otherwise)
