"""An audit's report, for the terminal, the site and `--out` alike."""

from analysis.audit import plots
from analysis.audit.diagnostics import exploratory_blocks, robustness_blocks
from analysis.audit.findings import compared, flagged, needs_reaudit, some_named
from analysis.audit.headings import with_page_headings
from analysis.audit.wording import (
    SIMULATED,
    average_sentence,
    headline,
    p_text,
    paired_sentence,
    variant,
)
from analysis.json_types import Entry, Results
from analysis.sections.view import unrounded
from analysis.typeset.blocks import PAGE_INCHES, Blocks, Document, Heading, Paragraph, Table
from analysis.typeset.numbers import MISSING, between, number, percent

MANY_TESTS = 25  # two tests each, at 1 in 1,000, pass 5% in all
_NULL_KEYS = "observed mean low high p999 ratio p"


def report_document(results: Results, width: float = PAGE_INCHES) -> Document:
    """`width` is that of its figures, in inches."""
    blocks = [*_answer(results), *_scores(results, width)]
    if results["pooled_null"] is not None:
        blocks += [
            *_endpoint(results, width),
            *robustness_blocks(results),
            *exploratory_blocks(results),
        ]
    blocks = [with_page_headings(block) for block in (*blocks, *_provenance(results))]
    notice = SIMULATED if results["simulated"] else ""
    return Document(f"Checkpoint audit: {results['audit']}", blocks, notice)


def _answer(results: Results) -> Blocks:
    yield Paragraph(lead := headline(results), lead=True)
    yield from _moved(results.get("cards", []))
    if (average := average_sentence(results)) != lead:
        yield Paragraph(average)
    if sentence := paired_sentence(results):
        yield Paragraph(sentence)
    if cautions := [*results["warnings"], *results["gaps"]]:
        yield Table(("Gaps and cautions",), [(each,) for each in cautions], name="cautions")


def _moved(cards: list[Entry]) -> Blocks:
    if names := [card["checkpoint"] for card in cards if needs_reaudit(card)]:
        yield Paragraph(
            f"Flagged for re-audit, since the prior scores do not carry over: {some_named(names)}."
        )
    if failing := [
        f"{card['checkpoint']} on {row['benchmark']}"
        for card in cards
        for row in card["benchmarks"]
        if row["passes"] is False
    ]:
        yield Paragraph(f"Below the pass mark, by strict score: {some_named(failing)}.")
    if rows := flagged(cards):
        tested = len(compared(cards))
        yield Table(
            ("Checkpoint", "Benchmark", "Strict score", "Change", "Parsed", "Re-audit"),
            [
                (
                    *(row["checkpoint"], row["benchmark"]),
                    between((row["prior_score"], row["score"]), ".1%"),
                    number(row["sdr"], "+z.1f"),
                    _parsed(row),
                    "yes" if row["reaudit"] else "no",
                )
                for row in rows
            ],
            name="moved",
            caption=f"In {len(rows)} of {tested} comparisons with the prior release, "
            "the score or the share parsed changed by more than sampling gives 999 times in 1,000. "
            "A strict score counts an unparsed answer as wrong, as the model cards do."
            + " Among so many comparisons, chance alone can flag one."
            * (tested > MANY_TESTS),
            data=unrounded(
                rows,
                "line generation checkpoint benchmark prior_score score sdr null_p999 reaudit "
                "prior_parse_rate parse_rate parsing_changed",
            ),
        )


def _parsed(row: Entry) -> str:
    return " to ".join(dict.fromkeys(map(percent, (row["prior_parse_rate"], row["parse_rate"]))))


def _scores(results: Results, width: float) -> Blocks:
    yield Heading("Scores by generation")
    yield from plots.score_figures(results, width)
    names = {(c["line"], c["generation"]): c["checkpoint"] for c in results["checkpoints"]}
    steps = {(t["line"], t["benchmark"], t["generation"]): t for t in results["transitions"]}
    rows = [
        row
        | {"checkpoint": names[row["line"], row["generation"]], "sdr": step.get("sdr")}
        | {"sdr_low": step.get("low"), "sdr_high": step.get("high")}
        for row in results["scores"]
        for step in [steps.get((row["line"], row["benchmark"], row["generation"]), {})]
    ]
    yield Table(
        ("Checkpoint", "Benchmark", "Score", "Strict", "Parsed", "SDR", "95% interval"),
        [
            (
                *(row["checkpoint"], row["benchmark"]),
                *(percent(row[key]) for key in ("score", "strict", "parse_rate")),
                number(row["sdr"], "+z.1f"),
                between((row["sdr_low"], row["sdr_high"]), "+z.1f"),
            )
            for row in rows
        ],
        name="scores",
        caption="Every score among parsed answers, and its change from the generation before "
        "(SDR) in percentage points.",
        data=unrounded(
            rows,
            "line generation checkpoint benchmark score low high strict parse_rate sdr sdr_low "
            "sdr_high",
        ),
    )


def _endpoint(results: Results, width: float) -> Blocks:
    endpoint = results["mean_abs_sdr"]
    yield Heading("Drift against its null")
    yield plots.null_figure(results, width)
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
        data=unrounded(
            [null | {"null": name} for name, null in nulls.items() if null], f"null {_NULL_KEYS}"
        ),
    )
    resampled = {
        "Counts": endpoint,
        "Items, paired": results["item_bootstrap"],
        "Templates": results["template_bootstrap"],
        "Transitions (jackknife)": results["robustness"]["jackknife"],
    }
    rows = [(name, e["low"], e["high"]) for name, e in resampled.items() if e]
    if seeds := results["sample_seeds"]:
        label = f"Samples: range of {len(seeds['seeds'])} seeds, SD {seeds['sd']:.2f}"
        rows.append((label, seeds["min"], seeds["max"]))
    yield Table(
        ("What is resampled", "95% interval"),
        [(label, between(limits)) for label, *limits in rows],
        name="intervals",
        data=[("resampled", "low", "high"), *rows],
        caption="Intervals of mean |SDR|. Noise adds to an absolute value, so they lie above zero "
        "even without drift. Only the nulls say whether there is any.",
    )
    yield Heading("Drift by benchmark")
    measured = [each for each in results["benchmarks"] if each["pooled_null"]]
    yield from plots.benchmark_figures(measured, width)
    yield Table(
        ("Benchmark", "Mean |SDR|", "Null mean", "95% range", "99.9%", "Ratio", "p"),
        [
            (b["benchmark"], number(b["mean_abs_sdr"]["value"]), *_null(b["pooled_null"]))
            for b in measured
        ],
        name="benchmarks",
        caption="These p values are not corrected for the number of benchmarks.",
        data=unrounded([b | b["pooled_null"] for b in measured], f"benchmark {_NULL_KEYS}"),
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
        data=unrounded(
            results["checkpoints"], "line generation checkpoint size revision scored_on"
        ),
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
        data=unrounded(
            results["benchmarks"], "benchmark dimension canonical proxy revision sample_sha256"
        ),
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
