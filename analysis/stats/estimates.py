"""What a mixed model reports. The field names are the keys of `analyze --json`."""

from dataclasses import dataclass

from analysis.stats.inference import JointTest


@dataclass(frozen=True)
class Mean:
    """One model's mean score in one week, with its 95% interval.

    Attributes:
        model: The model's name.
        week: The week's number.
        mean: In points of the scale.
        se: The standard error.
        df: The degrees of freedom.
        low: The lower 95% limit.
        high: The upper limit.
    """

    model: str
    week: int
    mean: float
    se: float
    df: float
    low: float
    high: float


@dataclass(frozen=True)
class Contrast:
    """One week minus the same model's first, in points and as Hedges' g.

    Attributes:
        model: The model's name.
        week: The week's number.
        baseline_week: The model's first week.
        estimate: The difference, in points.
        se: The standard error.
        df: The degrees of freedom.
        low: The lower 95% limit.
        high: The upper limit.
        p: The two-sided p-value.
        p_holm: With Holm's correction.
        g: Hedges' g. None at one degree of freedom or fewer.
        g_low: The lower limit of g.
        g_high: The upper limit of g.
    """

    model: str
    week: int
    baseline_week: int
    estimate: float
    se: float
    df: float
    low: float
    high: float
    p: float
    p_holm: float
    g: float | None
    g_low: float | None
    g_high: float | None


@dataclass(frozen=True)
class Trend:
    """One model's slope, in points a week.

    Attributes:
        model: The model's name.
        slope: In points a week.
        se: The standard error.
        df: The degrees of freedom.
        low: The lower 95% limit.
        high: The upper limit.
        p: The two-sided p-value.
        p_holm: With Holm's correction.
    """

    model: str
    slope: float
    se: float
    df: float
    low: float
    high: float
    p: float
    p_holm: float


@dataclass(frozen=True)
class MixedModel:
    """Both fits of score ~ model * week: with week as a factor, and as a line.

    Attributes:
        ratings: How many scores were fitted.
        reml_criterion: Minus twice the restricted log-likelihood.
        variance_components: By term, in squared points, with `residual`.
        dropped_terms: Those that the design does not identify.
        singular: Whether a variance is estimated at zero.
        interaction: The test that all models move alike, if there is one.
        trend_interaction: The test that all slopes are equal, if there is one.
        means: For each model and week with ratings.
        contrasts: Each later week against the model's first.
        trends: For each model with two weeks or more.
        notes: Why anything is missing or flagged.
    """

    ratings: int
    reml_criterion: float
    variance_components: dict[str, float]
    dropped_terms: tuple[str, ...]
    singular: bool
    interaction: JointTest | None
    trend_interaction: JointTest | None
    means: tuple[Mean, ...]
    contrasts: tuple[Contrast, ...]
    trends: tuple[Trend, ...]
    notes: tuple[str, ...]
