"""How far a wave's judging is. It shows no verdict."""

from dataclasses import dataclass

from django.db.models import Count, Q

from evaluation.common.text import counted
from evaluation.judge.planning import expected_judge_calls
from evaluation.models import Wave
from evaluation.running.job import UNFINISHED


@dataclass(frozen=True)
class JudgeTally:
    judge: str
    judged: int = 0
    missing: int = 0  # not answered yet
    unreadable: int = 0  # judged, without a verdict
    with_probabilities: int = 0

    def __str__(self) -> str:
        text = (
            f"{self.judge}: {self.judged:,} of {counted(self.judged + self.missing, 'comparison')}"
        )
        if self.judged:
            text += (
                f", {self.unreadable:,} unreadable, {self.with_probabilities:,} with probabilities"
            )
        return text


def judge_tallies(wave: Wave) -> list[JudgeTally]:
    """One for each judge of the wave; for a wave without any, what the study's has yet to do."""
    waiting = Q(status__in=UNFINISHED)
    counts = wave.judgments.values_list("judge__name").annotate(
        judged=Count("pk", filter=~waiting),
        missing=Count("pk", filter=waiting),
        unreadable=Count("pk", filter=Q(verdict="")),
        with_probabilities=Count("p_floor"),
    )
    tallies = [JudgeTally(*row) for row in counts.order_by("judge__name")]
    if not tallies and (spec := wave.study.design.judge):
        calls = expected_judge_calls(wave.study, wave)
        return [JudgeTally(spec.name, missing=calls)] if calls else []
    return tallies
