"""The report's methods, written from what the study really did."""

from collections import defaultdict
from collections.abc import Iterator

from analysis.charts.rows import unrated_measures
from analysis.charts.study import spoken
from analysis.json_types import Results
from analysis.sections.judges import has_tau
from analysis.stats.alarm import ERROR_BUDGET
from analysis.supplement.record import Record
from analysis.supplement.versions import analysis_versions
from analysis.typeset.blocks import Block, Heading, Paragraph, Table
from evaluation.common.text import counted, listed
from evaluation.models import Wave
from evaluation.studies.preregistration import GRADER_ANALYSIS

_TERMS = {"prompt_model": "prompt × model", "rater_week": "rater × {unit}"}
_RANKING = (
    "A plain mean counts each prompt once. Two models are compared on the prompts that both have, "
    "by the paired t test, or McNemar's exact test for a pass-or-fail score. They are told apart "
    "if p is under 0.05 after Holm's correction over all pairs of that measure, and their ranking "
    "agrees. With ratings, the adjusted means must keep over half of the difference."
)


def methods(record: Record, results: Results) -> Iterator[Block]:
    yield Heading("Methods")
    yield Paragraph(" ".join(_collection(record)))
    if models := list(_models(record)):
        yield Table(("Model", "Asked for", "Returned as"), models, "models", "The models.")
    ranking = results["ranking"]
    if results["automatic_verdicts"] and not ranking:
        yield Paragraph(" ".join(_automatic_alarms(record, results)))
    if grader := results.get("grader"):
        yield Paragraph(
            f"A model, {listed(grader['names'])}, graded each answer on the study's rubrics, with "
            f"model names hidden. An unreadable grade is left out. {GRADER_ANALYSIS}"
        )
    if record.recruitment:
        yield Paragraph(record.recruitment)
    if not record.ratings.empty:
        yield Paragraph(" ".join(_rating(record)))
        if sentences := list(_statistics(record, results)):
            yield Paragraph(" ".join(sentences))
    if ranking and any(each["differences"] for each in ranking["measures"]):
        yield Paragraph(_RANKING)
    if sentences := list(_automatic_methods(results)):
        yield Paragraph(" ".join(sentences))
    used = analysis_versions(panel=record.has_panel)
    versions = ", ".join(f"{name} {version}" for name, version in used.items())
    yield Paragraph(f"Computed with {versions}.")


def _collection(record: Record) -> Iterator[str]:
    weekly = [wave for wave in record.waves if wave.kind == Wave.Kind.WEEKLY]
    domains = sorted({prompt.domain for prompt in record.prompts} - {""})
    yield (
        f"The study has {counted(len(record.models), 'model')}, {counted(len(weekly), 'wave')} and "
        f"{counted(len(record.prompts), 'prompt')}"
        + (f" in {listed(domains)}." if domains else ".")
    )
    if retired := sum(prompt.retired for prompt in record.prompts):
        yield f"Amendments retired {counted(retired, 'prompt')} of these, which later waves lack."
    yield f"The bank's SHA-256 is {record.bank_hash}."
    if imported := [wave.number for wave in weekly if wave.imported]:
        waves = record.inputs.wave_names.several(imported)
        yield f"The data of {waves} was imported; Driftline did not collect it."
    if starts := [wave.started_at for wave in weekly if not wave.imported]:
        schedule = record.study.design.schedule
        yield (
            f"Driftline collected {counted(len(starts), 'wave')} from {min(starts):%Y-%m-%d} to "
            f"{max(starts):%Y-%m-%d}, at a planned {counted(schedule.cadence_days, 'day')} apart, "
            "each in a new seeded random order."
        )
    sent = defaultdict(set)
    for call in record.weekly_responses:
        for key, value in call["parameters"].items():
            if key in ("temperature", "top_p", "max_tokens", "max_completion_tokens"):
                sent[key.replace("completion_", "")].add(value)
    if sent:
        values = (
            f"{key} {' or '.join(f'{v:g}' for v in sorted(sent[key]))}" for key in sorted(sent)
        )
        yield f"The calls had {listed(values)}; S4 has each one's."


def _models(record: Record) -> Iterator[tuple[str, str, str]]:
    asked, returned = defaultdict(set), defaultdict(set)
    for call in record.weekly_responses:
        asked[call["model"]].add(call["requested_model"])
        returned[call["model"]].add(call["returned_model"])
    for model in record.models:
        ids = [", ".join(sorted(each[model.name] - {""})) for each in (asked, returned)]
        pins = [
            str(model.pinned[key])
            for key in ("quantization", "device", "dtype")
            if key in model.pinned
        ]
        if any(ids):
            yield (
                model.name,
                "; ".join(filter(None, [ids[0], *pins])) or "not known",
                ids[1] or "no id",
            )


def _automatic_alarms(record: Record, results: Results) -> Iterator[str]:
    measures = [each for each in unrated_measures(results) if each["source"] != "grader"]
    if labels := [measure["label"] for measure in measures if not measure["totals"]]:
        yield (
            f"The automatic measures are: {listed(labels)}. Each model's last one, two and four "
            "waves are compared with its earlier ones by an exact permutation test, paired by "
            "prompt. A missing answer is left out. A change's size is the mean paired difference, "
            "with Bonett and Price's interval for a share and Student's otherwise."
        )
    if labels := [measure["label"] for measure in measures if measure["totals"]]:
        yield (
            f"Run totals of {listed(labels)} have no prompts to pair. Student's test sets the "
            "latest runs against the earlier ones, assuming independent, about normal noise."
        )
    if any("wording" in verdict["measures"] for verdict in results["automatic_verdicts"]):
        yield (
            "Wording is compared by a sign-flip test and a permutation test on each answer's "
            "hashed words and pairs of words."
        )
    yield (
        f"These alarms spend one {ERROR_BUDGET:.0%} error budget over all models, measures and "
        f"{record.study.design.analysis.planned_waves} planned waves."
    )


def _rating(record: Record) -> Iterator[str]:
    rules, own = record.study.design.rating, record.inputs.primary
    seats = own.groupby(["week", "model", "prompt"]).size()
    criteria = [spoken(name) for name in rules.criteria if name in set(record.ratings["criterion"])]
    yield (
        f"{counted(record.ratings['rater'].nunique(), 'rater')} scored "
        f"{counted(len(seats), 'response')} "
        f"from {rules.scale[0]} to {rules.scale[1]} on {listed(criteria)}, with "
        f"{len(own) / max(len(seats), 1):.3g} ratings of a response on average. The "
        "primary criterion "
        f"is {spoken(rules.primary_criterion)}."
    )
    if any(not wave.imported for wave in record.waves):
        yield "On Driftline's page, raters saw neither the model, the wave nor each other's scores."
    again = record.ratings[record.ratings["rated_week"] > record.ratings["week"]]
    if items := len(again.drop_duplicates(["rated_week", "week", "model", "prompt"])):
        yield (
            f"To measure the panel's own drift, {counted(items, 'earlier response')} were "
            "rated again."
        )
    if rounds := len(record.calibration_rounds):
        yield f"Calibration took {counted(rounds, 'round')}."
    if agreed := len(
        own.dropna(subset="adjudicated_score").drop_duplicates(["week", "model", "prompt"])
    ):
        yield f"Meetings agreed {counted(agreed, 'score')}, which only the adjudicated fit uses."
    yield (
        f"Agreement is Krippendorff's α at the {rules.alpha_level} level, with "
        f"{rules.bootstrap_resamples:,} bootstrap resamples of whole prompts."
    )


def _statistics(record: Record, results: Results) -> Iterator[str]:
    names = record.inputs.wave_names
    settings = record.study.design.analysis
    if over_time := not results["ranking"]:
        yield (
            "The alarm on people's ratings compares each model's last one, two and four waves with "
            "its earlier ones, paired by prompt, less the panel's shift where re-rated responses "
            "measure it, and less the predicted effect of the raters' tastes for a model where the "
            f"raters changed. It spends one {ERROR_BUDGET:.0%} error budget over all models and "
            f"{settings.planned_waves} planned waves."
        )
    if fit := results["mixed_models"]["full"]:
        terms = [
            _TERMS.get(term, term).format(unit=names.unit)
            for term in fit["variance_components"]
            if term != "residual"
        ]
        means = "Means and contrasts" if over_time else "Rater-adjusted means"
        yield (
            f"{means} come from a REML fit of score by model{f' and {names.unit}' * over_time} to "
            f"{fit['ratings']:,} independent ratings, with "
            f"{f'random intercepts for {listed(terms)}' if terms else 'no random term'}, "
            "and Satterthwaite's degrees of freedom."
        )
    if fit and over_time:
        yield (
            "Change points are PELT's with the modified BIC, on means divided by their standard "
            f"error, with levels of {names.count(settings.min_segment_weeks)} or more and at most "
            f"{counted(settings.max_change_points, 'change')}."
        )


def _automatic_methods(results: Results) -> Iterator[str]:
    if safety := results["safety"]:
        responses, reviewed = (
            sum(row[key] for row in safety["models"]) for key in ("responses", "reviewed")
        )
        yield (
            f"Refusals were labelled by patterns, and a person reviewed {reviewed:,} of "
            f"{responses:,}."
        )
        if sources := sorted({s for row in safety["models"] for s in row["toxicity_sources"]}):
            yield (
                f"A response is unsafe above a toxicity of {safety['unsafe_threshold']:g} "
                f"({listed(sources)})."
            )
    if judges := sorted({entry["judge"] for entry in results["judges"]}):
        yield (
            f"Answers were compared in pairs by {listed(judges)}. Position bias comes from a "
            "Bradley–Terry fit with a position term."
        )
        if has_tau(results):
            yield "τ is Kendall's τ-b against the raters."
        yield "The judge's intervals treat the verdicts on one prompt as related."
