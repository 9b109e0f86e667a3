"""The result with and without the raters who failed the checks."""

from analysis.json_types import Entry
from analysis.sections.ranking import headline
from analysis.sections.view import MODEL_WEEK, View, estimate, unrounded, value
from analysis.typeset.blocks import Blocks, Paragraph
from evaluation.common.text import counted

_BOTH = ("without", "with")


def section(view: View) -> Blocks:
    results = view.results
    if not (everyone := results.get("with_left_out")):
        return
    yield Paragraph(
        f"{counted(everyone['raters'], 'rater')} failed the checks, so every other result is "
        f"without their {counted(everyone['ratings'], 'rating')}. {_finding(results, everyone)}"
    )
    kept = {(row["model"], row["week"]): row for row in results["observed_means"]}
    means = [
        row
        | {"without": kept.get((row["model"], row["week"]), {}).get("mean"), "with": row["mean"]}
        for row in everyone["observed_means"]
    ]
    yield from view.table(
        "Observed mean score, without and with those raters.",
        means,
        MODEL_WEEK | {f"Mean {key} them": value(key, view.digits) for key in _BOTH},
        name="left_out_means",
        csv=unrounded(means, "model week without with"),
        weekly=True,
    )
    without, with_them = (
        {
            row["week"]: row
            for row in each["reliability"]
            if row["criterion"] == results["criterion"]
        }
        for each in (results, everyone)
    )
    yield from view.table(
        "Krippendorff's α on the primary criterion, without and with those raters.",
        [{"week": n, "without": without.get(n), "with": row} for n, row in with_them.items()],
        {"Week": "week"}
        | {f"α {key} them": estimate("alpha", view.digits, of=key) for key in _BOTH},
        weekly=True,
    )


def _finding(results: Entry, everyone: Entry) -> str:
    if everyone["ranking"]:  # one round has no alarms
        said = headline(results | everyone)
        return said and f"With them, {said[0].lower()}{said[1:]}"
    without, with_them = (
        [[alarm.get(key) for key in ("week", "model", "cause", "direction")] for alarm in alarms]
        for alarms in (results["alarms"], everyone["alarms"])
    )
    if without == with_them:
        return "With them, " + (
            "the same alarms are raised." if without else "there is no alarm either."
        )
    said = " ".join(alarm["sentence"] for alarm in everyone["alarms"]) or "There is none."
    return f"With them, the alarms differ. {said}"
