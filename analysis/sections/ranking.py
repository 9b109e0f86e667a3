"""A study of one round: its models in order, and which of them can be told apart."""

from collections.abc import Iterator
from string import ascii_lowercase

from analysis.charts.measures import measure_charts, measure_spec
from analysis.charts.plot import report_figures
from analysis.charts.study import means_chart
from analysis.json_types import Entry, Results
from analysis.sections.scorecard import judges_headline
from analysis.sections.view import Columns, View, estimate, unrounded
from analysis.typeset.blocks import Blocks, Paragraph
from analysis.typeset.numbers import p_value, with_interval
from evaluation.common.text import counted, listed

ONE_ROUND = "This is one round, so it is too early to tell whether a model changed."
MOST_NAMED = 4
MOST_PAIRS = 28  # all those of eight models
_ADJUSTED = " The rank is by the adjusted mean, which allows for who rated what."
_GROUPS = " Models that share a letter cannot be told apart."


def rankings(results: Results) -> list[Entry]:
    """Each with its measure's description. An analysis that 0.1.0 stored has none."""
    described = {each["name"]: each for each in results.get("measures", ())}
    own = (results.get("ranking") or {}).get("measures", ())
    return [described[each["measure"]] | each for each in own]


def headline(results: Results) -> str:
    """Empty where one round has nothing to compare."""
    if not results.get("ranking"):
        return ""
    compared = [each for each in rankings(results) if each["differences"]]
    if not compared:
        return judges_headline(results)
    return f"On {compared[0]['label']}, {_claim(compared[0])}."


def findings(results: Results) -> list[str]:
    """What follows the headline. Measures that say the same share a sentence."""
    compared = [each for each in rankings(results) if each["differences"]]
    alike: dict[str, list[str]] = {}
    for each in compared[1:]:
        alike.setdefault(_claim(each), []).append(each["label"])
    said = [f"On {listed(labels)}, {claim}." for claim, labels in alike.items()]
    grouped = {model for each in compared for group in each["groups"] for model in group}
    models = {row["model"] for each in compared for row in each["models"]}
    if grouped and (untested := sorted(models - grouped)):
        said.append(f"Not tested, with too few prompts in common with others: {_named(untested)}.")
    return [*said, ONE_ROUND]


def _claim(ranking: Entry) -> str:
    order, pairs = [row["model"] for row in ranking["models"]], ranking["differences"]
    if not (tested := [pair for pair in pairs if pair["p"] is not None]):
        return "the models share too few prompts to be tested against each other"
    if not any(pair["apart"] for pair in pairs):
        return f"{listed(order) if len(order) == 2 else 'the models'} cannot be told apart"
    if not (own := [pair for pair in tested if pair["model"] == order[0]]):
        return f"{order[0]} ranks first, on too few prompts to be tested"
    if close := [pair["other"] for pair in own if not pair["apart"]]:
        return f"{order[0]} ranks first, but cannot be told apart from {_named(close)}"
    if len(own) == 1:
        return f"{order[0]} is better than {own[0]['other']}"
    scope = " that could be tested" * (len(own) < len(order) - 1)
    return f"{order[0]} is better than every other model{scope}"


def _named(models: list[str]) -> str:
    return listed(models) if len(models) <= MOST_NAMED else counted(len(models), "model")


def section(view: View) -> Blocks:
    if not (found := rankings(view.results)):
        return
    if not view.terminal:
        if found[0]["source"] != "people":
            yield from report_figures(measure_charts(view.results | {"measures": found[:1]})[0])
        elif found[0]["measure"] == view.results["criterion"]:
            yield from report_figures(means_chart(view.results, view.rating))
    for ranking in found:
        yield from _means(view, ranking, found if ranking is found[0] else [])


def _spec(ranking: Entry) -> str:
    return "z.2f" if ranking["source"] == "people" else measure_spec(ranking)


def _rows(ranking: Entry) -> Iterator[Entry]:
    groups = ranking["groups"]
    for row in ranking["models"]:
        letters = (_letter(n) for n, group in enumerate(groups) if row["model"] in group)
        fitted = {f"adjusted_{k}": (row["adjusted"] or {}).get(k) for k in ("mean", "low", "high")}
        yield row | fitted | {"measure": ranking["measure"], "groups": " ".join(letters)}


def _letter(number: int) -> str:
    rounds, place = divmod(number, len(ascii_lowercase))
    return ascii_lowercase[place] + str(rounds or "")


def _means(view: View, ranking: Entry, exported: list[Entry]) -> Blocks:
    """The first table's CSV has every measure."""
    spec, label = _spec(ranking), ranking["label"]
    columns: Columns = {"Model": "model", "Rank": "rank", "Mean": estimate("mean", spec)}
    caption = f"{label[:1].upper()}{label[1:]}, the best first."
    if any(row["adjusted"] for row in ranking["models"]):
        columns["Rater-adjusted"] = estimate("mean", spec, of="adjusted")
        caption += _ADJUSTED * bool(exported)
    columns["Values" if ranking["totals"] else "Prompts"] = "prompts"
    if ranking["groups"]:
        columns["Groups"] = lambda row: row["groups"] or "not tested"
        caption += _GROUPS * bool(exported)
    keys = (
        "measure rank model prompts mean low high adjusted_mean adjusted_low adjusted_high groups"
    )
    csv = unrounded([row for each in exported for row in _rows(each)], keys)
    name = "ranking" * bool(exported)
    yield from view.table(caption, list(_rows(ranking)), columns, name=name, csv=csv)


def differences(view: View) -> Blocks:
    found = rankings(view.results)
    every = [
        pair | {"measure": each["measure"], "label": each["label"], "spec": f"+{_spec(each)}"}
        for each in found
        for pair in each["differences"]
    ]
    if not (rows := [row for row in every if row["p"] is not None]):
        return
    caption = (
        "The first model less the second, on the prompts that both have. Holm's correction is "
        "over all pairs of one measure, and the intervals are not corrected."
    )
    caption += " A share's difference is in points." * any(each["rate"] for each in found)
    if len(rows) > MOST_PAIRS:
        first = next(each for each in found if each["groups"])
        rows, shown = [r for r in rows if r["measure"] == first["measure"]], first["label"]
        if len(rows) > MOST_PAIRS:
            order = [row["model"] for row in first["models"]]
            rows = [r for r in rows if order.index(r["other"]) == order.index(r["model"]) + 1]
            shown = f"each model against the next, on {shown},"
        where = "--json" if view.terminal else "the report's CSV"
        caption += f" Only {shown} is shown; {where} has all {len(every):,} differences."
    columns: Columns = {"Measure": "label"} if len({r["measure"] for r in rows}) > 1 else {}
    columns |= {
        "Model": "model",
        "Against": "other",
        "Difference": lambda row: with_interval(row, "difference", row["spec"]).replace("%", ""),
        "Holm p": lambda row: p_value(row["p_holm"]),
        "Told apart": lambda row: (
            "doubtful" if row["doubtful"] else "yes" if row["apart"] else "no"
        ),
    }
    keys = "measure model other prompts difference low high p p_holm apart doubtful"
    yield from view.table(caption, rows, columns, name="differences", csv=unrounded(every, keys))
    if doubtful := sum(row["doubtful"] for row in every):
        yield Paragraph(
            f"Doubtful, and so not told apart: {counted(doubtful, 'pair')} with a small p, where "
            "much of the difference comes from who rated what, or from which prompts both have."
        )
    if any(row["p"] is None for row in every):
        yield Paragraph("Models that have under two prompts in common are not tested as a pair.")
