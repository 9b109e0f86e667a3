"""Responses as a lead may read them, with their ratings. A hidden week has none."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from statistics import fmean

from django.db.models import QuerySet

from analysis.stored.open_weeks import hidden_weeks
from evaluation.models import Response, Study
from evaluation.storage.snapshots import until_next_write
from ratings.models import Consensus, Rating

# Comparing takes up to the square of this, and no one reads the marks in longer texts.
MOST_WORDS = 3000
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+ ?|\W ?")
Marked = list[tuple[str, bool]]


@dataclass
class Answer:
    response: Response
    ratings: list[tuple[str, list[int | None]]] = field(default_factory=list)  # by pseudonym
    primary: list[int] = field(default_factory=list)
    consensus: int | None = None

    @property
    def mean(self) -> float | None:
        return fmean(self.primary) if self.primary else None


def readable_responses(study: Study) -> QuerySet[Response]:
    hidden = until_next_write(("hidden", study.pk), lambda: hidden_weeks(study))
    waves = list(study.waves.weekly().exclude(number__in=hidden).values_list("pk", flat=True))
    answered = (Response.Status.DONE, Response.Status.TEXTLESS)
    responses = Response.objects.filter(wave__in=waves, sample=0, status__in=answered)
    return responses.select_related("wave", "model", "prompt")


def with_ratings(study: Study, responses: Sequence[Response]) -> list[Answer]:
    """Each with the independent ratings of its own week, and any consensus."""
    rules = study.design.rating
    given = defaultdict(list)
    ratings = Rating.objects.current().filter(task__response__in=responses)
    for rating in ratings.select_related("task__rater").order_by("task__rater__number"):
        given[rating.task.response_id, rating.task.wave_id].append(rating)
    consensus = Consensus.objects.filter(response__in=responses, criterion=rules.primary_criterion)
    agreed = dict(consensus.values_list("response", "score"))
    return [
        Answer(
            response,
            [(r.task.rater.pseudonym, list(map(r.scores.get, rules.criteria))) for r in own],
            [r.scores[rules.primary_criterion] for r in own if rules.primary_criterion in r.scores],
            agreed.get(response.pk),
        )
        for response in responses
        for own in [given[response.pk, response.wave_id]]
    ]


def mark_differences(before: str, after: str) -> tuple[Marked, Marked] | None:
    """Each text in stretches, True where the other lacks them. None where they are too long."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    if max(len(old), len(new)) > MOST_WORDS:
        return None
    was, now = ([word.rstrip(" ") or word for word in words] for words in (old, new))
    steps = SequenceMatcher(None, was, now).get_opcodes()
    return (
        [("".join(old[a:b]), step != "equal") for step, a, b, _, _ in steps if a < b],
        [("".join(new[a:b]), step != "equal") for step, _, _, a, b in steps if a < b],
    )
