"""What machines add to the simulated study: a judge's verdicts, safety labels and text scores."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from evaluation.models import Judge, Judgment, Response, Study, Verdict, Wave
from evaluation.safety import label_responses
from evaluation.scoring import score_responses

PROMPTS, ANCHORS = 60, 30
POSITION_BIAS, SHARPNESS = 0.4, 1.2  # in log-odds; the second for each point of quality


def judge(
    rng: np.random.Generator, wave: Wave, responses: list[Response], quality: NDArray[np.float64]
) -> None:
    """`quality` is models × prompts, in the order of `responses`."""
    own, _ = Judge.objects.get_or_create(study=wave.study, name="simulated-judge", imported=True)
    places = np.arange(quality.size).reshape(quality.shape)
    Judgment.objects.bulk_create(
        Judgment(
            wave=wave,
            judge=own,
            response_a=responses[a],
            response_b=responses[b],
            anchor=turn < ANCHORS,
            status=Judgment.Status.TEXTLESS,
            verdict=Verdict.A
            if rng.random() < expit(POSITION_BIAS + SHARPNESS * (quality.flat[a] - quality.flat[b]))
            else Verdict.B,
        )
        for turn, prompt in enumerate(rng.choice(quality.shape[1], PROMPTS, replace=False))
        for pair in combinations(places[:, prompt], 2)
        for a, b in (pair, pair[::-1])
    )


def assess(study: Study) -> None:
    """Only the quick scores: running a thousand programs would keep the links waiting."""
    responses = Response.objects.filter(wave__study=study)
    score_responses(study, responses.filter(prompt__domain="factual_qa"))
    label_responses(study, responses)
