"""The weekly study's mixed model, score ~ model * week, with week as a factor and as a line."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.stats.cells import Cells
from analysis.stats.elimination import cheaper_likelihood
from analysis.stats.errors import NotEstimableError
from analysis.stats.estimates import Contrast, Mean, MixedModel, Trend
from analysis.stats.inference import JointTest, estimate, hedges_g, holm, joint_test
from analysis.stats.interaction import with_week_as_factor, with_week_as_line
from analysis.stats.likelihood import Codes, Floats
from analysis.stats.reml import Fit, fit_reml
from analysis.stats.terms import CROSSED, FULL, GROUPS, identify

UNANIMOUS = (
    "The raters agreed on every response, so each response counts once, the rater terms are "
    "left out, and the residual variance is that between responses."
)


def fit_mixed_model(
    ratings: pd.DataFrame, terms: Sequence[str] = FULL, *, slopes: bool = True, joint: bool = True
) -> MixedModel:
    """Fit by REML, with a random intercept for each term that the design identifies.

    Args:
        ratings: A row per score, with columns `week`, `model`, `prompt` and `score`, and `rater`
            where a term needs it. Missing scores are skipped.
        terms: `FULL`, `SIMPLE` or other keys of `GROUPS`, in `analysis.stats.terms`.
        slopes: Whether to fit again with week as a line.
        joint: Whether to test the model-by-week interaction.

    Returns:
        Means, contrasts, slopes, tests and variances, with notes on what is missing.

    Raises:
        NotEstimableError: There are no scores, they do not vary, the design is too large, or the
            fit does not converge.
    """
    scores = _usable(ratings)
    notes, fitted_terms = [], terms
    if "response" in terms and _unanimous(scores):
        scores = scores.drop_duplicates(GROUPS["response"])
        fitted_terms = [term for term in terms if term not in (*CROSSED, "response")]
        notes.append(UNANIMOUS)
    cells = Cells.of(scores)
    _require_variation(scores, cells)
    random = identify(scores, fitted_terms, cells.codes)
    groups = random.groups
    notes += [f"The {term} term is dropped: {reason}." for term, reason in random.dropped.items()]

    # Centring keeps the sums of squares accurate on any scale.
    centre = float(scores["score"].mean())
    outcome = scores["score"].to_numpy(dtype=float) - centre
    unit = sparse.eye_array(len(cells.models), format="csr")
    weekly = fit_reml(cheaper_likelihood(outcome, cells, None, groups), random.rough_ratios)
    trends, trend_test = _trends(outcome, cells, groups, weekly.ratios) if slopes else ((), None)

    variances = dict(zip(groups, (weekly.ratios * weekly.residual_variance).tolist(), strict=True))
    at_zero = [term for term in groups if variances[term] == 0]
    notes += [f"The {term} variance is estimated at zero." for term in at_zero]
    interaction = _test(weekly, with_week_as_factor(cells)) if joint else None
    contrasts = _contrasts(weekly, cells)
    return MixedModel(
        ratings=len(scores),
        reml_criterion=weekly.criterion,
        variance_components={**variances, "residual": weekly.residual_variance},
        dropped_terms=tuple(term for term in terms if term not in groups),
        singular=bool(at_zero),
        interaction=interaction,
        trend_interaction=trend_test,
        means=tuple(
            Mean(model, week, e.value + centre, e.se, e.df, e.low + centre, e.high + centre)
            for model, week, e in zip(
                cells.models, cells.weeks, estimate(weekly, unit), strict=True
            )
        ),
        contrasts=contrasts,
        trends=trends,
        notes=(*notes, *_gaps(cells, contrasts, untested=joint and interaction is None)),
    )


def _usable(ratings: pd.DataFrame) -> pd.DataFrame:
    """The scored rows in one fixed order, so that row order cannot move even the last digit."""
    columns = [name for name in ("prompt", "model", "week", "rater", "score") if name in ratings]
    # As categories, names are compared once rather than in every grouping.
    names = {name: "category" for name in columns if name != "score"}
    scores = ratings[columns].dropna(subset="score").astype(names).sort_values(columns)
    if scores.empty:
        raise NotEstimableError("there are no ratings yet")
    return scores


def _unanimous(scores: pd.DataFrame) -> bool:
    """Whether responses were scored repeatedly, and never differently."""
    distinct = scores.groupby(GROUPS["response"], observed=True)["score"].nunique()
    return len(distinct) < len(scores) and bool((distinct == 1).all())


def _require_variation(scores: pd.DataFrame, cells: Cells) -> None:
    if len(scores) == len(cells.models):
        raise NotEstimableError("each model has a single independent score a wave")
    if scores["score"].nunique() == 1:
        raise NotEstimableError("all scores are equal")
    if (scores["score"].groupby(cells.codes).nunique() == 1).all():
        raise NotEstimableError("the scores do not vary within any model and wave")


def _test(fit: Fit, combinations: Floats) -> JointTest | None:
    return joint_test(fit, combinations) if len(combinations) else None


def _contrasts(fit: Fit, cells: Cells) -> tuple[Contrast, ...]:
    pairs, combinations = cells.against_first_week()
    changes = estimate(fit, combinations)
    adjusted = holm([change.p for change in changes])
    contrasts = []
    for (cell, first), change, p_holm in zip(pairs, changes, adjusted, strict=True):
        g, g_low, g_high = hedges_g(fit, change) or (None, None, None)
        contrasts.append(
            Contrast(
                model=cells.models[cell],
                week=cells.weeks[cell],
                baseline_week=cells.weeks[first],
                estimate=change.value,
                se=change.se,
                df=change.df,
                low=change.low,
                high=change.high,
                p=change.p,
                p_holm=p_holm,
                g=g,
                g_low=g_low,
                g_high=g_high,
            )
        )
    return tuple(contrasts)


def _trends(
    outcome: Floats, cells: Cells, groups: dict[str, Codes], start: Floats
) -> tuple[tuple[Trend, ...], JointTest | None]:
    """Refit with week as a line: each model's slope, and the test that they are all equal."""
    models, design = cells.lines()
    if not models:
        return (), None
    fit = fit_reml(cheaper_likelihood(outcome, cells, design, groups), start)
    slopes = estimate(fit, np.eye(design.shape[1])[-len(models) :])
    adjusted = holm([slope.p for slope in slopes])
    trends = tuple(
        Trend(model, s.value, s.se, s.df, s.low, s.high, s.p, p_holm)
        for model, s, p_holm in zip(models, slopes, adjusted, strict=True)
    )
    return trends, _test(fit, with_week_as_line(cells) @ design)


def _gaps(cells: Cells, contrasts: tuple[Contrast, ...], *, untested: bool) -> Iterator[str]:
    """Say why each absent result is absent."""
    all_weeks = set(cells.weeks)
    if len(all_weeks) == 1:
        yield "With one wave there are no contrasts, slopes or interaction test."
        return
    if untested:
        yield "There is no interaction test: it needs two models rated in the same two waves."
    for model in dict.fromkeys(cells.models):
        weeks = {w for m, w in zip(cells.models, cells.weeks, strict=True) if m == model}
        if empty := sorted(all_weeks - weeks):
            listed = f"week{'s' * (len(empty) > 1)} {', '.join(map(str, empty))}"
            yield f"{model} has no ratings in {listed}, and so no mean there."
        if len(weeks) == 1:
            yield f"{model} has one wave, and so no contrast or slope."
    if any(contrast.g is None for contrast in contrasts):
        yield "Hedges' g is not defined for a contrast with one degree of freedom or fewer."
