"""How far the raters agree with each other, and the weeks on how the prompts rank."""

from analysis.charts.study import alpha_chart, spoken
from analysis.json_types import Entry
from analysis.sections.findings import agreement_sentence
from analysis.sections.view import Columns, View, estimate, unrounded
from analysis.typeset.blocks import Blocks, Paragraph
from evaluation.common.text import listed

MOST_CRITERIA = 3  # side by side on a page


def alpha(view: View) -> Blocks:
    if not (rows := view.results["reliability"]):
        return
    threshold = view.rating.alpha_threshold
    if view.one_round:
        yield Paragraph(_by_criterion(rows, threshold))
    else:
        yield Paragraph(agreement_sentence(alpha_chart(view.results, view.rating), threshold))
    caption = f"Krippendorff's α by {view.names.unit}, on the independent ratings."
    columns: Columns
    if view.terminal:
        shown = sorted(rows, key=lambda row: row["criterion"])
        columns = {"Criterion": "criterion", "Week": "week", "α": estimate("alpha", view.digits)}
        columns["Ratings"] = "ratings"
    else:
        criteria = sorted(view.rating.criteria, key=lambda each: each != view.results["criterion"])
        caption += " The CSV has every criterion." * (len(criteria) > MOST_CRITERIA)
        weeks: dict[int, Entry] = {}
        for row in rows:
            weeks.setdefault(row["week"], {"week": row["week"]})[f"of {row['criterion']}"] = row
        shown, columns = list(weeks.values()), {"Week": "week"}
        for each in criteria[:MOST_CRITERIA]:
            heading = spoken(each).capitalize()
            columns[f"{heading} α" if heading in columns else heading] = estimate(
                "alpha", of=f"of {each}"
            )
    if view.one_round:
        caption, shown = "Krippendorff's α of each criterion.", rows
        columns = {"Criterion": "criterion", "α": estimate("alpha", view.digits)}
        columns["Ratings"] = "ratings"
    csv = unrounded(rows, "week criterion alpha low high ratings reason")
    yield from view.table(caption, shown, columns, always=True, name="alpha", csv=csv, weekly=True)


def _by_criterion(rows: list[Entry], threshold: float) -> str:
    if not (known := [row for row in rows if row["alpha"] is not None]):
        return "α could not be estimated."
    if low := [spoken(row["criterion"]) for row in known if row["alpha"] < threshold]:
        return f"α was below the threshold of {threshold:g} for {listed(low)}."
    criteria = listed(spoken(row["criterion"]) for row in known)
    return f"α reached the threshold of {threshold:g} for {criteria}."


def stability(view: View) -> Blocks:
    if not (rows := view.results["stability"]):
        return
    parts = [
        {"model": row["model"], "prompts_of": name, **part}
        for row in rows
        for name, part in (("all", row), ("safety", row["safety"]))
        if part
    ]
    yield from view.table(
        f"ICC(2,k) of each model's mean scores over prompts and {view.names.units}.",
        [row for row in rows if row["weeks"] > 1 or not view.terminal],
        {
            "Model": "model",
            "All prompts": estimate("icc", view.digits),
            "Safety prompts": estimate("icc", view.digits, of="safety"),
            "Prompts": "prompts",
            view.names.units.capitalize(): "weeks",
        },
        always=True,
        name="icc",
        csv=unrounded(parts, "model prompts_of icc low high prompts weeks reason"),
    )
