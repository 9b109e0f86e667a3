"""Builds the `analyze --json` results from `Inputs` alone, so exported files can reproduce it."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.frames.ratings import RATING_ORDER
from analysis.json_types import Entry, Results
from analysis.outcomes.alarms import alarm_keys, label_change_points
from analysis.outcomes.automatic import answers_changed, automatic_keys
from analysis.outcomes.grader import analyze_grades
from analysis.outcomes.inputs import Inputs
from analysis.outcomes.judges import judge_entries
from analysis.outcomes.measures import all_measured, measure_entries
from analysis.outcomes.ranking import ranking
from analysis.outcomes.safety import analyze_safety
from analysis.outcomes.safety_changes import safety_around_changes
from analysis.outcomes.secondary import secondary_outcomes
from analysis.stats.change_points import change_points
from analysis.stats.errors import NotEstimableError
from analysis.stats.estimates import MixedModel
from analysis.stats.mixed_model import fit_mixed_model
from analysis.stats.stability import stability
from analysis.stats.terms import FULL, SIMPLE, group_codes
from evaluation.design.schema import SAFETY_DOMAIN, Design
from ratings.agreement.alpha import alpha_interval

# Why something is null or absent, under its path in the results.
Notes = dict[str, list[str]]

FITS = ("full", "simple", "adjudicated")
NOT_SOUGHT = "Change points were not sought: they need the full model."
NOT_FITTED = "The mixed models are not fitted yet. No verdict depends on them. Run analyze."


def build_document(inputs: Inputs, hidden: frozenset[int] = frozenset()) -> Results:
    """All statistics. Each part gives its value, and adds to `notes` why anything is missing.

    Of the `hidden` weeks it tells only the automatic measures and their alarms, which no rating
    can change.
    """
    *_, results = build_stages(inputs, hidden)
    return results


def build_stages(inputs: Inputs, hidden: frozenset[int] = frozenset()) -> Iterator[Results]:
    """The results without the mixed models, if there are ratings to fit, and then all of them."""
    everything, design = inputs, inputs.design
    inputs = everything.without(hidden) if hidden else everything
    measured = all_measured(replace(everything, ratings=inputs.ratings))
    notes: Notes = {}
    if inputs.independent.empty:
        notes["reliability"] = ["There are no ratings yet."]
    if inputs.not_blind_notice:
        notes["blinding"] = [inputs.not_blind_notice]
    results: Results = {
        "study": inputs.study,
        "simulated": inputs.simulated,
        "panel": inputs.panel,
        "criterion": design.rating.primary_criterion,
        "calendar": inputs.wave_names.as_json(),
    }
    # The matrices are small: more BLAS threads only spin, and they move the last digits.
    with threadpool_limits(1, user_api="blas"):
        graded = analyze_grades(everything, inputs, hidden)
        results |= automatic_keys(everything, measured, hidden, notes, graded)
        results["grader"] = graded.entry
        results |= alarm_keys(inputs, partial(answers_changed, results))
        results["measures"] = measure_entries(measured)
        results["reliability"] = list(_reliability(inputs.independent, design))
        results["observed_means"] = _observed_means(inputs.primary)
        results |= {"mixed_models": dict.fromkeys(FITS), "change_points": []}
        results["stability"] = list(_stability(inputs.primary))
        results["judges"] = judge_entries(inputs, notes)
    results |= {"secondary": [], "ranking": None}
    results["side_by_side"] = inputs.side_by_side
    results["service_changes"] = inputs.service_changes
    results["safety"], notes["safety"] = analyze_safety(
        inputs.safety_labels, design.safety.unsafe_threshold
    )
    results["safety_around_changes"] = []
    if not inputs.ratings.empty:
        waiting = {"mixed_models.full": [NOT_FITTED], "change_points": [NOT_SOUGHT]}
        yield results | {"fitted": False} | _said(notes | waiting)

    with threadpool_limits(1, user_api="blas"):
        fits = _mixed_models(inputs.primary, notes)
        results["mixed_models"] = {name: fit and _as_json(fit) for name, fit in fits.items()}
        results["change_points"] = _change_points(fits["full"], design, notes)
        label_change_points(results["change_points"], results["alarms"])
        results["secondary"] = secondary_outcomes(inputs)
        results["ranking"] = ranking(everything, measured, results)
        if not inputs.left_out.empty:
            results["with_left_out"] = _with_left_out(inputs)
    results["safety_around_changes"] = safety_around_changes(
        inputs.safety_labels, results["change_points"]
    )
    yield results | _said(notes)


def _said(notes: Notes) -> Entry:
    return {"notes": {path: said for path, said in notes.items() if said}}


def _with_left_out(inputs: Inputs) -> Entry:
    """The main results again, had the raters who failed the checks been kept."""
    left_out = inputs.left_out
    ratings = pd.concat([inputs.ratings, left_out]).sort_values(RATING_ORDER, ignore_index=True)
    again = build_document(replace(inputs, ratings=ratings, left_out=left_out[:0]))
    return {
        "raters": left_out["rater"].nunique(),
        "ratings": int(left_out["criterion"].eq(again["criterion"]).sum()),
        "measures": [each for each in again["measures"] if each["source"] == "people"],
        **{
            key: again[key]
            for key in ("observed_means", "reliability", "alarms", "verdicts", "ranking")
        },
    }


def _reliability(ratings: pd.DataFrame, design: Design) -> Iterator[Entry]:
    ordered = ratings.sort_values(["prompt", "model", "rater"])
    for week, of_week in ordered.groupby("week"):
        for criterion in design.rating.criteria:
            scores = of_week[of_week["criterion"] == criterion]
            agreement = alpha_interval(
                scores["score"].tolist(),
                group_codes(scores, ["prompt", "model"]).tolist(),
                scores["prompt"].tolist(),
                level=design.rating.alpha_level,
                resamples=design.rating.bootstrap_resamples,
                seed=design.seed,
            )
            yield {"week": week, "criterion": criterion, **asdict(agreement)}


def _observed_means(ratings: pd.DataFrame) -> list[Entry]:
    """Plain averages, which exist even where no model can be fitted."""
    cells = ratings.groupby(["model", "week"], as_index=False).agg(
        mean=("score", "mean"), ratings=("score", "size"), responses=("prompt", "nunique")
    )
    return [{str(key): value for key, value in row.items()} for row in cells.to_dict("records")]


def _stability(ratings: pd.DataFrame) -> Iterator[Entry]:
    for model, rows in ratings.groupby("model"):
        safety = rows[rows["domain"].str.lower() == SAFETY_DOMAIN]
        of_safety = None if safety.empty else asdict(stability(safety))
        yield {"model": model, **asdict(stability(rows)), "safety": of_safety}


def _mixed_models(ratings: pd.DataFrame, notes: Notes) -> dict[str, MixedModel | None]:
    wanted = {"full": (ratings, FULL), "simple": (ratings, SIMPLE)}
    consensus = ratings["adjudicated_score"]
    if consensus.notna().any():
        wanted["adjudicated"] = (ratings.assign(score=consensus.fillna(ratings["score"])), FULL)
    else:
        notes["mixed_models.adjudicated"] = ["No adjudicated fit: no meeting has agreed a score."]
    fits: dict[str, MixedModel | None] = dict.fromkeys(FITS)
    for name, (scores, terms) in wanted.items():
        try:
            fits[name] = fit_mixed_model(scores, terms)
        except NotEstimableError as error:
            notes[f"mixed_models.{name}"] = [f"The {name} model cannot be fitted: {error}."]
    return fits


def _as_json(fit: MixedModel) -> Entry:
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in asdict(fit).items()
    }


def _change_points(fit: MixedModel | None, design: Design, notes: Notes) -> list[Entry]:
    if fit is None:
        notes["change_points"] = [NOT_SOUGHT]
        return []
    found: list[Entry] = []
    excused: dict[str, list[str]] = {}
    for model in dict.fromkeys(mean.model for mean in fit.means):
        try:
            changes = change_points(
                fit,
                model,
                max_changes=design.analysis.max_change_points,
                min_segment=design.analysis.min_segment_weeks,
            )
        except NotEstimableError as error:
            excused.setdefault(str(error), []).append(model)
        else:
            found += map(asdict, changes)
    notes["change_points"] = [
        f"Too early to tell a change point for {', '.join(models)}: {reason}."
        for reason, models in excused.items()
    ]
    return found
