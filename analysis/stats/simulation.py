"""Simulated ratings with a known truth: a latent normal score, rounded onto the scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.stats.scores import Scores

DOMAINS = 6


@dataclass(frozen=True)
class Spread:
    """Standard deviations of the latent score. The defaults give an ordinal α near 0.75.

    Attributes:
        domain: Between domains.
        prompt: Between the prompts of a domain.
        prompt_model: Of a model's lasting fit to a prompt.
        response: Between a model's answers to one prompt.
        rater: Between raters.
        rater_week: Of one rater from week to week.
        error: Of one rating.
        taste: Of a rater's lasting liking for one model. It is about 0.1 in real panels.
    """

    domain: float = 0.20
    prompt: float = 0.62
    prompt_model: float = 0.38
    response: float = 0.50
    rater: float = 0.15
    rater_week: float = 0.08
    error: float = 0.425
    taste: float = 0.0


def simulate_quality(
    rng: np.random.Generator,
    means: NDArray[np.float64],
    domains: NDArray[np.int64],
    spread: Spread,
) -> NDArray[np.float64]:
    """Draw each response's true quality.

    Args:
        rng: The source of the random draws.
        means: As weeks × models.
        domains: Each prompt's domain, numbered from 0.
        spread: The standard deviations of the latent score.

    Returns:
        An array of weeks × models × prompts.
    """
    weeks, models = means.shape
    ease = rng.normal(0, spread.prompt, domains.size)
    ease += rng.normal(0, spread.domain, domains.max() + 1)[domains]
    fit = rng.normal(0, spread.prompt_model, (models, domains.size))
    luck = rng.normal(0, spread.response, (weeks, models, domains.size))
    return means[:, :, None] + ease + fit + luck


def simulate_leniency(
    rng: np.random.Generator, weeks: int, raters: int, spread: Spread
) -> NDArray[np.float64]:
    """Draw how far above the truth each rater scores.

    Args:
        rng: The source of the random draws.
        weeks: How many weeks.
        raters: How many raters.
        spread: The standard deviations of the latent score.

    Returns:
        An array of weeks × raters.
    """
    return rng.normal(0, spread.rater, raters) + rng.normal(0, spread.rater_week, (weeks, raters))


def simulate_scores(
    rng: np.random.Generator,
    expected: NDArray[np.float64],
    spread: Spread,
    scale: tuple[int, int] = (0, 5),
) -> NDArray[np.int64]:
    """Draw ratings.

    Args:
        rng: The source of the random draws.
        expected: Quality plus leniency, in any shape.
        spread: The standard deviations of the latent score.
        scale: The lowest and the highest score.

    Returns:
        One whole score for each entry.
    """
    latent = expected + rng.normal(0, spread.error, expected.shape)
    return np.clip(np.rint(latent), *scale).astype(np.int64)


@dataclass(frozen=True)
class Scenario:
    """A design, and what happens in it. Changes are in latent points, before rounding.

    Attributes:
        prompts: How many are in the bank.
        models: How many answer them.
        raters: The size of the panel.
        raters_per_response: On a fully rated response.
        weeks: The study's length.
        overlap: The share of responses with more than one rater; 0.2 is the lean design.
        bridge: Earlier responses that are rated again each week.
        spread: The standard deviations of the latent score.
        scale: The lowest and the highest score.
        levels: The models' means, repeated as needed.
        event_week: When `drop`, `harsher` and `replaced` begin.
        drop: The last model's loss from `event_week` on.
        harsher: Every rater's shift from `event_week` on.
        replaced: How many raters give their seats to newcomers in `event_week`.
    """

    prompts: int = 240
    models: int = 3
    raters: int = 3
    raters_per_response: int = 3
    weeks: int = 10
    overlap: float = 1.0
    bridge: int = 72
    spread: Spread = Spread()
    scale: tuple[int, int] = (0, 5)
    levels: tuple[float, ...] = (3.7, 3.0, 3.45)
    event_week: int = 6
    drop: float = 0.0
    harsher: float = 0.0
    replaced: int = 0


def simulate_study(rng: np.random.Generator, scenario: Scenario) -> Scores:
    """Every rating of a study. A bridge item goes back to its first raters, or their successors.

    Args:
        rng: The source of the random draws.
        scenario: The design, and what happens in it.

    Returns:
        Scores as `find_alarms` takes them.
    """
    spread, weeks = scenario.spread, scenario.weeks
    after = np.arange(1, weeks + 1) >= scenario.event_week
    means = np.tile(np.resize(np.array(scenario.levels, float), scenario.models), (weeks, 1))
    means[after, -1] -= scenario.drop
    domains = np.arange(scenario.prompts) * DOMAINS // scenario.prompts
    quality = simulate_quality(rng, means, domains, spread)
    everyone = scenario.raters + scenario.replaced
    leniency = simulate_leniency(rng, weeks, everyone, spread)
    leniency[after] -= scenario.harsher

    shown, shown_in = _showings(rng, weeks, quality[0].size, scenario.bridge)
    seats = min(scenario.raters_per_response, scenario.raters)
    panels = np.argsort(rng.random((quality.size, scenario.raters)))[:, :seats]
    taken = (rng.random((quality.size, 1)) < scenario.overlap) | (np.arange(seats) == 0)
    row, seat = np.nonzero(taken[shown])
    response, rated_in = shown[row], shown_in[row]
    rater = panels[response, seat]
    rater += scenario.raters * (after[rated_in] & (rater < scenario.replaced))
    expected = quality.ravel()[response] + leniency[rated_in, rater]
    week, model, prompt = np.unravel_index(response, quality.shape)
    if spread.taste:
        expected += rng.normal(0, spread.taste, (scenario.models, everyone))[model, rater]
    score = simulate_scores(rng, expected, spread, scenario.scale)
    return Scores(week + 1, model, prompt, rater, score, rated_in + 1)


def _showings(
    rng: np.random.Generator, weeks: int, per_week: int, bridge: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each response that is put before raters, and in which week, both counted from 0."""
    by_week = [
        np.r_[first : first + per_week, rng.choice(first, min(bridge, first), replace=False)]
        for first in range(0, weeks * per_week, per_week)
    ]
    return np.concatenate(by_week), np.repeat(np.arange(weeks), [len(each) for each in by_week])
