"""The answer: a verdict for each model and for the raters, and the alarms behind them."""

from analysis.json_types import Entry
from analysis.sections import ranking
from analysis.sections.automatic import gravest_first
from analysis.sections.findings import drops_first, headline, other_findings
from analysis.sections.scorecard import judges_headline
from analysis.sections.side_by_side import latest_findings
from analysis.sections.view import MOST_ROWS, Cell, Columns, View, estimate, unrounded
from analysis.typeset.blocks import Blocks, Paragraph
from analysis.typeset.numbers import MISSING, SIGNED
from evaluation.common.text import minute
from evaluation.common.wave_names import WaveNames

MOST_NAMED = 3


def section(view: View) -> Blocks:
    results = view.results
    if view.one_round and not view.canary:  # which watches over time, whatever the waves
        said = (ranking.headline(results), *latest_findings(results), *ranking.findings(results))
        lead, *rest = filter(None, said)
        yield from (Paragraph(lead, lead=True), *map(Paragraph, rest), *view.notes("blinding"))
        return
    automatic = gravest_first(results)
    empty = judges_headline(results) or "Nothing has been collected yet, so there is no verdict."
    canary = [each.verdict for each in view.canary]
    known = automatic or results["verdicts"] or canary
    lead, by_people = headline(results, canary) if known else empty, latest_findings(results)
    yield Paragraph(" ".join([lead, *by_people[-1:]]), lead=True)
    yield from (Paragraph(verdict["sentence"]) for verdict in automatic)
    yield from map(Paragraph, by_people[:-1])
    yield from view.notes("automatic_alarms")
    if canary:
        latest = max(each.checked_at for each in view.canary)
        yield Paragraph(f"By the canary, which last ran at {minute(latest)} UTC:")
    yield from (Paragraph(verdict["sentence"]) for verdict in canary)
    if (automatic or canary) and results["verdicts"]:
        yield Paragraph(f"By people's ratings of {results['criterion']}:")
    yield from (Paragraph(verdict["sentence"]) for verdict in drops_first(results))
    yield from map(Paragraph, other_findings(results))
    yield from map(Paragraph, filter(None, [ranking.headline(results)]))
    yield from view.notes("blinding")


def alarms(view: View) -> Blocks:
    rows = shown = [alarm for alarm in view.results["alarms"] if alarm["cause"] != "judge"]
    caption = "The alarms. A model's change has the raters' own shift subtracted."
    if view.terminal and len(rows) > MOST_ROWS:
        shown, caption = rows[-MOST_ROWS:], f"{caption} The last {MOST_ROWS} of {len(rows)}."
    which: Columns = {"Week": "week", "Model": lambda row: row["model"] or MISSING}
    columns: Columns = {**which, "Cause": "cause", "Change in points": estimate("size", SIGNED)}
    if view.terminal:
        columns["Panel's shift"] = estimate("size", SIGNED, of="panel_shift")
        columns["Compared"] = lambda row: _compared(row, view.names)
    else:
        columns["Against"] = lambda row: view.names.several(row["weeks_before"])
        columns["Moved most (exploratory)"] = lambda row: (
            ", ".join(each["domain"] for each in row["domains"][:2]) or MISSING
        )
    csv = unrounded(rows, "week model direction cause size low high p p_threshold")
    yield from view.table(caption, shown, columns, name="alarms", csv=csv)
    if view.terminal:
        columns = {**which, "Domains": _moved("domain"), "Prompts": _moved("prompt")}
        yield from view.table("What moved most.", [r for r in shown if r["prompts"]], columns)


def _compared(alarm: Entry, names: WaveNames) -> str:
    return f"{names.several(alarm['weeks_after'])} against {names.several(alarm['weeks_before'])}"


def _moved(key: str) -> Cell:
    return lambda alarm: (
        ", ".join(f"{each[key]} {each['size']:{SIGNED}}" for each in alarm[f"{key}s"][:MOST_NAMED])
        or MISSING
    )
