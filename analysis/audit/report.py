"""An audit's report, for the terminal, the site and `--out` alike."""

from functools import partial

from analysis.audit import plots
from analysis.audit.wording import (
    SIMULATED,
    headline,
    p_text,
    paired_sentence,
    rules_sentence,
    variant,
)
from analysis.json_types import Entry, Results
from analysis.typeset.blocks import Blocks, Document, Figure, Heading, Paragraph, Table
from analysis.typeset.numbers import MISSING, between, number, percent


def report_document(results: Results) -> Document:
    measured = results["pooled_null"] is not None
    blocks = [
        *_answer(results),
        *_scores(results),
        *((*_endpoint(results), *_robustness(results), *_exploratory(results)) if measured else ()),
        *_provenance(results),
    ]
    notice = SIMULATED if results["simulated"] else ""
    return Document(f"Checkpoint audit: {results['audit']}", blocks, notice)


def _answer(results: Results) -> Blocks:
    yield Paragraph(headline(results), lead=True)
    if sentence := paired_sentence(results):
        yield Paragraph(sentence)
    if cautions := [*results["warnings"], *results["gaps"]]:
        yield Table(("Gaps and cautions",), [(each,) for each in cautions], name="cautions")


def _scores(results: Results) -> Blocks:
    yield Heading("Scores by generation")
    rows = -(-min(len(results["benchmarks"]), plots.MOST_PANELS) // plots.COLUMNS)
    yield Figure(
        "scores",
        "The share of parsed answers that are right, averaged over templates, with 95% intervals."
        + f" The first {plots.MOST_PANELS} benchmarks."
        * (len(results["benchmarks"]) > plots.MOST_PANELS),
        partial(plots.scores, results),
        height=0.5 + 1.9 * rows,
    )
    names = {(c["line"], c["generation"]): c["checkpoint"] for c in results["checkpoints"]}
    steps = {(t["line"], t["benchmark"], t["generation"]): t for t in results["transitions"]}
    yield Table(
        ("Checkpoint", "Benchmark", "Score", "Strict", "Parsed", "SDR", "95% interval"),
        [
            (
                *(names[row["line"], row["generation"]], row["benchmark"]),
                *(percent(row[key]) for key in ("score", "strict", "parse_rate")),
                number(step.get("sdr"), "+z.1f"),
                between((step.get("low"), step.get("high")), "+z.1f"),
            )
            for row in results["scores"]
            for step in [steps.get((row["line"], row["benchmark"], row["generation"]), {})]
        ],
        name="scores",
        caption="Every score, and its change from the generation before (SDR) in "
        "percentage points.",
    )


def _endpoint(results: Results) -> Blocks:
    endpoint = results["mean_abs_sdr"]
    yield Heading("Drift against its null")
    yield Figure(
        "null",
        f"Mean |SDR| over {endpoint['transitions']} transitions, against "
        f"{results['settings']['null_draws']:,} audits simulated without drift.",
        partial(plots.null, results),
        height=2.3,
    )
    plugin = results["plugin_null"] | {"observed": endpoint["value"], "ratio": None, "p": None}
    nulls = {
        "Pooled": results["pooled_null"],
        "Paired": results["paired_null"],
        "Plug-in": plugin,
    }
    yield Table(
        ("Null", "Observed", "Null mean", "95% range", "99.9%", "Ratio", "p"),
        [(name, number(null["observed"]), *_null(null)) for name, null in nulls.items() if null],
        name="nulls",
        caption="The pooled null is the primary test. The plug-in null centres on the observed "
        "drift, so it shows precision and tests nothing.",
    )
    resampled = {
        "Counts": endpoint,
        "Items, paired": results["item_bootstrap"],
        "Templates": results["template_bootstrap"],
        "Transitions (jackknife)": results["robustness"]["jackknife"],
    }
    rows = [(name, between((e["low"], e["high"]))) for name, e in resampled.items() if e]
    if seeds := results["sample_seeds"]:
        label = f"Samples: range of {len(seeds['seeds'])} seeds, SD {seeds['sd']:.2f}"
        rows.append((label, between((seeds["min"], seeds["max"]))))
    yield Table(
        ("What is resampled", "95% interval"),
        rows,
        name="intervals",
        caption="Intervals of mean |SDR|. Noise adds to an absolute value, so they lie above zero "
        "even without drift. Only the nulls say whether there is any.",
    )
    yield Heading("Drift by benchmark")
    measured = [each for each in results["benchmarks"] if each["pooled_null"]]
    yield Figure(
        "benchmarks",
        "Each benchmark's mean |SDR| with its 95% interval, and the 95% range of its own "
        "pooled null.",
        partial(plots.benchmarks, measured),
        height=1.0 + 0.3 * min(len(measured), plots.MOST_ROWS),
    )
    yield Table(
        ("Benchmark", "Mean |SDR|", "Null mean", "95% range", "99.9%", "Ratio", "p"),
        [
            (b["benchmark"], number(b["mean_abs_sdr"]["value"]), *_null(b["pooled_null"]))
            for b in measured
        ],
        name="benchmarks",
        caption="These p values are not corrected for the number of benchmarks.",
    )


def _null(null: Entry) -> tuple[str, ...]:
    spread = between((null["low"], null["high"]))
    return (
        number(null["mean"]),
        spread,
        number(null["p999"]),
        number(null["ratio"]),
        p_text(null["p"]),
    )


def _robustness(results: Results) -> Blocks:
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
    yield Heading("Robustness")
    yield Table(
        ("Check", "Mean |SDR|", "95% interval"),
        [
            (label, number(value), between(limits))
            for label, value, limits in rows
            if value is not None
        ],
        name="robustness",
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


def _exploratory(results: Results) -> Blocks:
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
    )
    if pairs := [row for row in results["co_drift"] if row["rho"] is not None]:
        yield Table(
            ("Dimensions that drift together", "Pearson ρ", "95% interval", "Transitions"),
            [
                (f"{r['first']} and {r['second']}", *_with_interval(r, "rho"), r["transitions"])
                for r in pairs
            ],
            name="co_drift",
        )
    yield Heading("Ranks", level=2)
    if ranks := results["ranks"]:
        yield Table(
            ("From one generation to the next", "Value", "95% interval"),
            [
                ("The top line changes", *_with_interval(ranks, "top1_turnover", ".1%")),
                ("A pair of lines swaps", *_with_interval(ranks, "inversion_rate", ".1%")),
                ("Mean Kendall τ", *_with_interval(ranks, "mean_tau")),
            ],
            name="ranks",
            caption=f"Over {ranks['cells']} benchmark transitions. Against random "
            "reordering, τ has "
            f"a two-sided p of {p_text(ranks['p_two_sided'])}.",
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
        caption="The half-life is the number of generations after which a pass or a fail has an "
        "even chance of having flipped, if flips are independent.",
    )


def _with_interval(row: Entry, key: str, spec: str = "z.2f") -> tuple[str, str]:
    return number(row[key], spec), between(row[f"{key}_interval"], spec)


def _provenance(results: Results) -> Blocks:
    yield Heading("What was measured")
    yield Table(
        ("Line", "Generation", "Checkpoint", "Size", "Revision", "Scored"),
        [
            (
                *(row["line"], row["generation"], row["checkpoint"], row["size"] or MISSING),
                *(_short(row["revision"]), row["scored_on"] or "elsewhere"),
            )
            for row in results["checkpoints"]
        ],
        name="checkpoints",
    )
    yield Table(
        ("Benchmark", "Dimension", "Variant", "Data revision", "Sample hash"),
        [
            (
                b["benchmark"],
                b["dimension"],
                variant(b),
                _short(b["revision"]),
                _short(b["sample_sha256"]),
            )
            for b in results["benchmarks"]
        ],
        name="samples",
        caption="A non-canonical variant is not comparable with the benchmark's published scores. "
        "Proxy labels follow from a rule, not from people's judgment of the task.",
    )
    shown = ("mean_abs_sdr", "ranks") if results["ranks"] is None else ()
    if notes := [n for key, said in results["notes"].items() if key not in shown for n in said]:
        yield Paragraph(" ".join(notes))


def _short(revision: str | None) -> str:
    """A hash's first digits; a service's id whole."""
    digits = (revision or MISSING).removeprefix("sha256:")
    return digits[:12] if len(digits) in (40, 64) and digits.isalnum() else digits
