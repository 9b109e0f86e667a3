"""Judging a finished round: raters against each other, or a newcomer against their consensus."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from evaluation.models import Wave
from ratings.agreement.alpha import ALL_EQUAL, Agreement, alpha_interval, is_below, too_few_shared
from ratings.calibration.clearance import Purpose
from ratings.models import CalibrationRound, Consensus, Rater, Rating

Scores = dict[int, int]  # response id -> score on the primary criterion


@dataclass(frozen=True)
class Verdict:
    passed: bool
    raters: list[Rater]  # whose scores count
    agreement: Agreement


def judge(round_: CalibrationRound, participants: Sequence[Rater]) -> Verdict:
    """A rater who scored under half of the set has shown too little, and is left out."""
    size = round_.source.responses.rateable().count()
    given = {rater: scores_of(round_.wave, rater) for rater in participants}
    given = {rater: scores for rater, scores in given.items() if 2 * len(scores) >= size}
    coders = list(given.values())
    if round_.purpose == Purpose.CHECK:
        coders.append(panel_consensus(round_.source))
    agreement = _agreement(round_.source, coders)
    if round_.purpose == Purpose.REFERENCE:
        return Verdict(bool(given), list(given), agreement)  # its raters are cleared already
    threshold = round_.wave.study.design.rating.alpha_threshold
    reached = agreement.alpha is not None and not is_below(agreement.alpha, threshold)
    return Verdict(reached or agreement.reason == ALL_EQUAL, list(given), agreement)


def scores_of(wave: Wave, rater: Rater) -> Scores:
    criterion = wave.study.design.rating.primary_criterion
    ratings = Rating.objects.current().filter(task__wave=wave, task__rater=rater)
    return {
        response: scores[criterion]
        for response, scores in ratings.values_list("task__response", "scores")
    }


def panel_consensus(wave: Wave) -> Scores:
    """What the meeting agreed, else the median: of an even number, the lower middle score."""
    given: dict[int, list[int]] = defaultdict(list)
    for rater in wave.calibration_round.raters.all():
        for response, score in scores_of(wave, rater).items():
            given[response].append(score)
    agreed = Consensus.objects.filter(
        response__wave=wave, criterion=wave.study.design.rating.primary_criterion
    )
    medians = {response: median_low(scores) for response, scores in given.items()}
    return medians | dict(agreed.values_list("response", "score"))


def _agreement(source: Wave, coders: Sequence[Scores]) -> Agreement:
    design = source.study.design
    prompts = dict(source.responses.values_list("pk", "prompt__key"))
    responses = [response for scores in coders for response in scores]
    if few := too_few_shared(responses):
        return Agreement(None, None, None, len(responses), few)
    return alpha_interval(
        [score for scores in coders for score in scores.values()],
        responses,
        [prompts[response] for response in responses],
        level=design.rating.alpha_level,
        resamples=design.rating.bootstrap_resamples,
        seed=design.seed,
    )
