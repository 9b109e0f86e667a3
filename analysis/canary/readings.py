"""From the answers of some runs to the arrays that the run-to-run test compares."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.stats.automatic.runs import PROBABILITIES, TOKENS
from evaluation.canary.answers import Answer, have_probabilities
from evaluation.canary.probes import PROBES

SCALES = {"probabilities": PROBABILITIES, "tokens": TOKENS}
# The share of a probe's calls that must have answered. Counts of few tokens are biased.
ENOUGH_CALLS = {"probabilities": 0.5, "tokens": 0.75}
ENOUGH_PROBES = 6


@dataclass(frozen=True)
class Reading:
    """A run's answers by probe, without the probes that got too few."""

    reads: str
    answers: dict[int, list[Answer]]

    @property
    def is_usable(self) -> bool:
        return len(self.answers) >= ENOUGH_PROBES

    def shares(self, probe: int) -> dict[str, float]:
        """How likely each first token is."""
        tokens = self.tokens(probe)
        row = self.row(probe, tokens)
        shares = 2 * row**2 if self.reads == "tokens" else np.exp(row)
        return dict(zip(tokens, shares.tolist(), strict=True))

    def tokens(self, probe: int) -> list[str]:
        answers = self.answers.get(probe, [])
        if self.reads == "tokens":
            return sorted({answer.token for answer in answers})
        return sorted({token for answer in answers for token in answer.top})

    def row(self, probe: int, tokens: Sequence[str]) -> np.ndarray:
        if not (answers := self.answers.get(probe)):
            return np.full(len(tokens), np.nan)
        if self.reads == "tokens":
            counts = Counter(answer.token for answer in answers)
            return np.sqrt([counts[token] / len(answers) / 2 for token in tokens])
        # A token that was not listed counts as the last that was, so leaving the list is no jump.
        tops = [(answer.top, min(answer.top.values())) for answer in answers]
        return np.mean([[top.get(token, least) for token in tokens] for top, least in tops], axis=0)


def reading_of(answers: list[Answer], planned_calls: int) -> Reading:
    reads = "probabilities" if have_probabilities(answers) else "tokens"
    by_probe: dict[int, list[Answer]] = {}
    for answer in answers:
        if answer.top or reads == "tokens":
            by_probe.setdefault(answer.probe, []).append(answer)
    enough = ENOUGH_CALLS[reads] * planned_calls / len(PROBES)
    return Reading(reads, {probe: own for probe, own in by_probe.items() if len(own) >= enough})


def arrays(readings: Mapping[int, Reading]) -> dict[int, np.ndarray]:
    """With the same columns in every run: each token that any of them has."""
    columns = [
        sorted({token for reading in readings.values() for token in reading.tokens(probe)})
        for probe in range(len(PROBES))
    ]
    width = max(map(len, columns))
    # NUL is never stored, so it fills a short row with a token that no run has.
    columns = [[*tokens, *"\0" * (width - len(tokens))] for tokens in columns]
    return {
        number: np.array([reading.row(probe, tokens) for probe, tokens in enumerate(columns)])
        for number, reading in readings.items()
    }
