"""The robustness checks and exploratory diagnostics of an audit's report."""

from analysis.audit.wording import p_text, rules_sentence
from analysis.json_types import Entry, Results
from analysis.sections.view import unrounded
from analysis.typeset.blocks import Blocks, Heading, Paragraph, Table
from analysis.typeset.numbers import between, number, percent

_RANKS = (
    ("The top line changes", "top1_turnover", ".1%"),
    ("A pair of lines swaps", "inversion_rate", ".1%"),
    ("Mean Kendall τ", "mean_tau", "z.2f"),
)


def robustness_blocks(results: Results) -> Blocks:
    checks, least = results["robustness"], results["settings"]["low_parse_rate"]
    single = {
        "strict": "Strict scoring",
        "drop_low_parse": f"Without records parsed below {least:.0%}",
        "constant_size": "Constant-size transitions",
        "scale_changing": "Scale-changing transitions",
    }
    rows = [(label, checks[key], checks[f"{key}_interval"]) for key, label in single.items()]
    if differ := checks.get("rules_differ"):  # a result stored by an earlier release lacks it
        label = "The stated answer" + " (completions cut short)" * bool(differ["cut_short"])
        rows.insert(1, (label, checks["stated_answer"], checks["stated_answer_interval"]))
    several = {
        "without_benchmark": "Without {}",
        "without_line": "Without the line {}",
        "per_line": "The line {} alone",
        "per_template": "Template {} alone",
    }
    for key, label in several.items():
        if len(checks[key]) > 1:
            rows += [
                (label.format(n), v, checks[f"{key}_intervals"][n]) for n, v in checks[key].items()
            ]
    rows = [row for row in rows if row[1] is not None]
    yield Heading("Robustness")
    yield Table(
        ("Check", "Mean |SDR|", "95% interval"),
        [(label, number(value), between(limits)) for label, value, limits in rows],
        name="robustness",
        data=[
            ("check", "mean_abs_sdr", "low", "high"),
            *((label, value, *(limits or (None, None))) for label, value, limits in rows),
        ],
    )
    if differ:
        yield Paragraph(rules_sentence(differ))
    rates = checks["parse_rates"]
    ends = sorted(row["mean_abs_sdr"] for row in checks["without_cell"])
    yield Paragraph(
        (
            f"Without any one transition, mean |SDR| runs from {between((ends[0], ends[-1]))}. "
            if ends
            else ""
        )
        + f"On average {percent(rates['mean'])} of answers were parsed; {len(rates['low'])} of "
        f"{rates['records']} records are below {least:.0%}, and the lowest is "
        f"{percent(rates['min'])}."
    )


def exploratory_blocks(results: Results) -> Blocks:
    yield Heading("Exploratory diagnostics")
    yield Paragraph(
        "These describe the same data, and test nothing that was planned. "
        f"{percent(results['regression_rate'])} of transitions were regressions "
        f"({between(results['regression_rate_interval'], '.1%')})."
    )
    yield Table(
        ("Dimension", "Mean SDR", "95% interval", "SD of SDR", "95% interval of SD"),
        [
            (
                row["dimension"],
                *_with_interval(row, "mean_sdr", "+z.2f"),
                *_with_interval(row, "volatility"),
            )
            for row in results["dimensions"]
        ],
        name="dimensions",
        data=[
            ("dimension", "mean_sdr", "low", "high", "sd", "sd_low", "sd_high"),
            *(
                (row["dimension"], *_figures(row, "mean_sdr"), *_figures(row, "volatility"))
                for row in results["dimensions"]
            ),
        ],
    )
    if pairs := [row for row in results["co_drift"] if row["rho"] is not None]:
        yield Table(
            ("Dimensions that drift together", "Pearson ρ", "95% interval", "Transitions"),
            [
                (f"{r['first']} and {r['second']}", *_with_interval(r, "rho"), r["transitions"])
                for r in pairs
            ],
            name="co_drift",
            data=[
                ("first", "second", "rho", "low", "high", "transitions"),
                *((r["first"], r["second"], *_figures(r, "rho"), r["transitions"]) for r in pairs),
            ],
        )
    yield Heading("Ranks", level=2)
    if ranks := results["ranks"]:
        yield Table(
            ("From one generation to the next", "Value", "95% interval"),
            [(label, *_with_interval(ranks, key, spec)) for label, key, spec in _RANKS],
            name="ranks",
            data=[
                ("measure", "value", "low", "high"),
                *((key, *_figures(ranks, key)) for _, key, _ in _RANKS),
            ],
            caption=f"Over {ranks['cells']} benchmark transitions. Against random reordering, "
            f"τ has a two-sided p of {p_text(ranks['p_two_sided'])}.",
        )
    else:
        yield Paragraph(results["notes"]["ranks"][0])
    yield Heading("Flips across a pass mark", level=2)
    yield Table(
        ("Benchmark", "Pass mark", "Flips", "Chance, 95% interval", "Half-life"),
        [
            (
                row["benchmark"],
                percent(row["threshold"]) + " (median)" * row["threshold_is_median"],
                f"{row['flips']} of {row['transitions']}",
                between((row["low"], row["high"]), ".0%"),
                number(row["half_life"]),
            )
            for row in results["compliance"]
        ],
        name="flips",
        data=unrounded(
            results["compliance"],
            "benchmark threshold threshold_is_median flips transitions low high half_life",
        ),
        caption="By the scores among parsed answers; a card passes or fails by the strict score. "
        "The half-life is the number of generations after which a pass or a fail has an "
        "even chance of having flipped, if flips are independent.",
    )


def _with_interval(row: Entry, key: str, spec: str = "z.2f") -> tuple[str, str]:
    return number(row[key], spec), between(row[f"{key}_interval"], spec)


def _figures(row: Entry, key: str) -> tuple[float | None, ...]:
    return (row[key], *(row[f"{key}_interval"] or (None, None)))
