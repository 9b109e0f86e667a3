"""The variance components that a power simulation draws from, in squared points of the scale."""

from math import sqrt

from analysis.stats.errors import NotEstimableError
from analysis.stats.estimates import MixedModel
from analysis.stats.mixed_model import UNANIMOUS
from analysis.stats.simulation import Spread

Variances = dict[str, float]
ROUNDING = 1 / 12  # what rounding to whole scores adds to a variance
STABLE = ("prompt", "prompt_model")  # the same in every week

_SPREAD = Spread()
TYPICAL: Variances = {
    "response": _SPREAD.response**2,
    "prompt_model": _SPREAD.prompt_model**2,
    "prompt": _SPREAD.prompt**2 + _SPREAD.domain**2,
    "rater_week": _SPREAD.rater_week**2,
    "rater": _SPREAD.rater**2,
    "residual": _SPREAD.error**2 + ROUNDING,
}


def icc(variances: Variances) -> float:
    """The ICC that some variances imply.

    Args:
        variances: By term, in squared points, with the keys of `TYPICAL`.

    Returns:
        The share of a rating's variance that stays with the prompt from week to week.
    """
    return sum(variances[term] for term in STABLE) / sum(variances.values())


def with_icc(variances: Variances, share: float) -> Variances:
    """Rescale variances to another ICC. Each side keeps its proportions.

    Args:
        variances: By term, in squared points, with the keys of `TYPICAL`.
        share: The ICC wanted, between 0 and 1.

    Returns:
        Variances with the same total.
    """
    now = icc(variances)
    factors = {True: share / now, False: (1 - share) / (1 - now)}
    return {term: value * factors[term in STABLE] for term, value in variances.items()}


def from_fit(fit: MixedModel) -> tuple[Variances, list[str]]:
    """A full model's components, and the terms that had to be assumed.

    A dropped term's variance sits in the term that it is confounded with. The two share it in
    the typical proportions.

    Args:
        fit: From `fit_mixed_model`.

    Returns:
        A variance for every term, and the names of those that were assumed.

    Raises:
        NotEstimableError: The fit has no prompt term.
    """
    known = dict(fit.variance_components)
    if "prompt" not in known:
        raise NotEstimableError("the ratings cannot tell the prompts' variance from the rest")
    if UNANIMOUS in fit.notes:
        known |= {"response": known["residual"], "residual": 0.0}
    assumed = [term for term in TYPICAL if term not in known]
    one_week = len({mean.week for mean in fit.means}) == 1
    one_cell = len(fit.means) == 1
    host = {term: term for term in known}
    host.setdefault("response", "prompt" if one_cell else "residual")
    host.setdefault("prompt_model", host["response"] if one_week else "prompt")
    host.setdefault("rater", "rater")
    host.setdefault("rater_week", "rater")
    # With no rater term at all, the raters are as far apart as is typical for this spread.
    typical_share = (TYPICAL["rater"] + TYPICAL["rater_week"]) / sum(TYPICAL.values())
    known.setdefault("rater", typical_share * sum(known.values()))

    def share(term: str) -> float:
        return TYPICAL[term] / sum(TYPICAL[each] for each in TYPICAL if host[each] == host[term])

    return {term: known[host[term]] * share(term) for term in TYPICAL}, assumed


def before_rounding(variances: Variances) -> Spread:
    """Take out what rounding to whole scores adds.

    Args:
        variances: By term, in squared points, with the keys of `TYPICAL`.

    Returns:
        The spread whose scores have these variances once they are rounded.
    """
    error = variances["residual"] - ROUNDING
    return Spread(
        domain=0.0,
        prompt=sqrt(variances["prompt"]),
        prompt_model=sqrt(variances["prompt_model"]),
        # Raters who nearly agree round alike, so their rounding passes for the response's.
        response=sqrt(max(variances["response"] + min(error, 0), 0)),
        rater=sqrt(variances["rater"]),
        rater_week=sqrt(variances["rater_week"]),
        error=sqrt(max(error, 0)),
    )
