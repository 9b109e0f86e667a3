"""An audit's findings in sentences, and the forms of its numbers."""

from analysis.audit.findings import findings
from analysis.json_types import Entry, Results
from analysis.typeset.numbers import number, percent

SIMULATED = "SIMULATED DATA. This audit holds simulated results. Do not cite it."


def p_text(p: float | None) -> str:
    return number(p, ".4f" if p is not None and p < 0.01 else ".3f")


def variant(benchmark: Entry) -> str:
    form = {True: "canonical", False: "non-canonical", None: "not stated"}[benchmark["canonical"]]
    return f"{form}, proxy labels" if benchmark["proxy"] else form


def headline(results: Results) -> str:
    """A result stored by an earlier release has no cards."""
    return findings(results.get("cards", ())) or average_sentence(results)


def average_sentence(results: Results) -> str:
    endpoint, pooled = results["mean_abs_sdr"], results["pooled_null"]
    if pooled is None:
        return str(results["notes"]["mean_abs_sdr"][0])
    all_parsed = results["robustness"]["parse_rates"]["min"] == 1
    moved = (
        f"{'Scores' if all_parsed else 'Among the answers that were parsed, scores'} moved by "
        f"{endpoint['value']:.1f} points on average from one release to the next"
    )
    usual = f"the {pooled['mean']:.1f} that sampling alone gives"
    if pooled["p"] >= 0.05:
        return f"{moved}, which cannot be told from {usual} (p = {p_text(pooled['p'])})."
    return f"{moved}, more than {usual} (p = {p_text(pooled['p'])})."


def rules_sentence(differ: Entry) -> str:
    sentence = (
        f"The stated answer differs from the first or last letter in {differ['differing']:,} of "
        f"{differ['items']:,} multiple-choice completions ({percent(differ['share'])})."
    )
    if not differ["cut_short"]:
        return sentence
    return (
        f"{sentence} stop_when_settled cut {differ['cut_short']:,} of them short after the first "
        "letter, so an answer stated later is not seen, and the rules may differ more."
    )


def paired_sentence(results: Results) -> str:
    if (paired := results["paired_null"]) is None:
        return ""
    finding = "finds drift" if paired["p"] < 0.05 else "finds no drift"
    if results["robustness"]["parse_rates"]["min"] < 1:
        finding += " among the parsed answers"
    return (
        f"The paired test, which allows for every release answering the same items, {finding}: "
        f"{paired['observed']:.1f} points against {paired['mean']:.1f} (p = {p_text(paired['p'])})."
    )
