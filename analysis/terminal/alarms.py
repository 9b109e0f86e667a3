"""The answer: a verdict for each model and for the raters, then the alarms behind them."""

from rich.console import Group
from rich.table import Column, Table

from analysis.outcomes.alarm_text import plan_sentences, week_list
from analysis.terminal.tables import MISSING, MOST_ROWS, Blocks, Document, table, with_interval
from evaluation.common.text import printable

MOST_NAMED = 3


def section(document: Document) -> Blocks:
    verdicts = sorted(document["verdicts"], key=lambda verdict: verdict["status"] != "changed")
    verdicts += [document["panel_verdict"]] if verdicts else []
    judged = [alarm for alarm in document["alarms"] if alarm["cause"] == "judge"]
    lines = [entry["sentence"] for entry in (*verdicts, *judged)]
    if lines := [*lines, *plan_sentences(document["alarm_plan"])]:
        bullets = Table.grid("", Column(overflow="fold"), padding=(0, 1))
        for line in lines:
            bullets.add_row("-", printable(line))
        yield Group("Verdicts", bullets)

    alarms = [alarm for alarm in document["alarms"] if alarm["cause"] != "judge"]
    shown = alarms[-MOST_ROWS:]
    yield from table(
        "Alarms, in points with 95% intervals"
        + (f", last {len(shown)} of {len(alarms)}" if len(shown) < len(alarms) else ""),
        ("Week", "Model", "Cause", "Change", "Panel's shift", "Compared"),
        (
            (
                *(alarm["week"], alarm["model"] or MISSING, alarm["cause"]),
                with_interval(alarm, "size", "+z.2f"),
                with_interval(alarm["panel_shift"], "size", "+z.2f"),
                f"{week_list(alarm['weeks_after'])} against {week_list(alarm['weeks_before'])}",
            )
            for alarm in shown
        ),
        text=("Cause", "Compared"),
    )
    yield from table(
        "What moved most",
        ("Week", "Model", "Domains", "Prompts"),
        (
            (alarm["week"], alarm["model"], _most(alarm, "domain"), _most(alarm, "prompt"))
            for alarm in shown
            if alarm["prompts"]
        ),
        text=("Domains", "Prompts"),
    )


def _most(alarm: Document, key: str) -> str:
    moved = alarm[f"{key}s"][:MOST_NAMED]
    return ", ".join(f"{each[key]} {each['size']:+z.2f}" for each in moved) or MISSING
