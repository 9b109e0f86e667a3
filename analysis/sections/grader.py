"""The grader: how much it scored, and how well it agrees with people."""

from analysis.sections.view import Columns, View, estimate, unrounded, value
from analysis.typeset.blocks import Blocks


def section(view: View) -> Blocks:
    if not (grader := view.results.get("grader")):
        return
    columns: Columns = {
        "Criterion": lambda row: row["criterion"].replace("_", " "),
        "Answers": "responses",
        "α with a person": estimate("alpha"),
        "α between people": estimate("alpha", of="between_people"),
        "Grader less people": value("leniency", "+z.2f"),
    }
    rows, caption = grader["agreement"], "The grader against people, on the answers both scored."
    csv = unrounded(rows, "criterion responses alpha low high leniency")
    yield from view.table(caption, rows, columns, name="grader_agreement", csv=csv)
    columns = {
        "Week": "week",
        "Answers": "answers",
        "Earlier answers, again": "bridge_items",
        "Unreadable": "unreadable",
    }
    rows, caption = grader["weeks"], f"What {', '.join(grader['names'])} graded."
    csv = unrounded(rows, "week answers bridge_items unreadable")
    yield from view.table(caption, rows, columns, name="grades", csv=csv, weekly=True)
