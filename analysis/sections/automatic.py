"""The alarms that need no rater, with what a reader can check them by."""

from collections.abc import Iterator

from analysis.json_types import Entry, Results
from analysis.outcomes.automatic_text import STATUSES, event_summary, events, figure
from analysis.sections.view import MOST_ROWS, Columns, View, unrounded
from analysis.typeset.blocks import Blocks, Paragraph
from analysis.typeset.numbers import MISSING, p_value
from evaluation.common.wave_names import WaveNames

MOST_EVENTS = 6  # the latest ones, whose wording is described
MOST_NAMED = 3


def gravest_first(results: Results) -> list[Entry]:
    """Each model's automatic verdict. An analysis that 0.1.0 stored has none."""
    verdicts = results.get("automatic_verdicts", ())
    return sorted(verdicts, key=lambda verdict: STATUSES.index(verdict["status"]))


def events_of(results: Results, model: str | None = None) -> list[list[Entry]]:
    alarms = results.get("automatic_alarms", ())
    return events(alarm for alarm in alarms if model in (None, alarm["model"]))


def section(view: View) -> Blocks:
    found = events_of(view.results)
    rows = shown = [alarm for event in found for alarm in event]
    caption = "Every automatic measure that moved."
    caption += " A share's change is in points." * any(alarm["rate"] for alarm in rows)
    if view.terminal and len(rows) > MOST_ROWS:
        shown, caption = rows[-MOST_ROWS:], f"{caption} The last {MOST_ROWS} of {len(rows)}."
    columns: Columns = {
        "Week": "week",
        "Model": "model",
        "Measure": "label",
        "Before": lambda row: figure(row, "before"),
        "After": lambda row: figure(row, "after"),
        "Change": lambda row: change_text(row).replace(" points", ""),
        "p": lambda row: p_value(row["p"]),
        "Against": lambda row: _against(row["weeks_before"], view),
    }
    keys = "week model measure direction worse before after size low high p p_threshold event_week"
    yield from view.table(
        caption, shown, columns, name="automatic_alarms", csv=unrounded(rows, keys)
    )
    for event in found[-MOST_EVENTS:]:
        yield from map(Paragraph, _wording(event, view.names))


def _against(weeks: list[int], view: View) -> str:
    """Two dates would leave too little room for the names."""
    is_wide = view.names.unit != "week" and len(weeks) > 1
    return view.names.count(len(weeks)) if is_wide else view.names.several(weeks)


def change_text(alarm: Entry) -> str:
    """With its interval. A share's change is in points, lest it be read as relative."""
    if alarm["size"] is None:
        return MISSING
    size, low, high = (figure(alarm, key) for key in ("size", "low", "high"))
    interval = "" if alarm["low"] is None else f" ({low} to {high})".replace("%", "")
    return size.replace("%", " points") + interval


def _wording(event: list[Entry], names: WaveNames) -> Iterator[str]:
    for alarm in event:
        if alarm["details"]:
            examples = ", ".join(each["prompt"] for each in alarm["prompts"][:MOST_NAMED])
            lines = [*alarm["details"], *[f"Typical prompts: {examples}."] * bool(examples)]
            heading = f"The wording of {alarm['model']}, which {event_summary(event, names)}:"
            yield "\n- ".join([heading, *lines])
