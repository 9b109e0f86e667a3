"""One model's answers to one prompt, before and after."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Exists, OuterRef, Q

from analysis.pages.answers import (
    Answer,
    Marked,
    mark_differences,
    readable_responses,
    with_ratings,
)
from evaluation.models import Response, Study
from ratings.models import Task


@dataclass(frozen=True)
class Pair:
    before: Answer
    after: Answer

    @property
    def has_texts(self) -> bool:
        return self.before.response.status == self.after.response.status == Response.Status.DONE

    @property
    def identical(self) -> bool:
        return self.before.response.text == self.after.response.text

    @cached_property
    def marked(self) -> tuple[Marked, Marked] | None:
        texts = self.before.response.text, self.after.response.text
        return mark_differences(*texts) if self.has_texts else None

    @property
    def sides(self) -> list[tuple[Answer, Marked]]:
        """Each answer with its text in stretches. Just one, where both are the same week's."""
        answers = self.before, self.after
        texts = self.marked or [[(answer.response.text, False)] for answer in answers]
        return list(zip(answers, texts, strict=True))[self.before is self.after :]


def answer_pairs(
    study: Study,
    model: str,
    prompts: Sequence[str],
    weeks_before: Collection[int],
    weeks_after: Collection[int],
) -> list[Pair]:
    """A pair for each prompt id that has a readable answer on both sides, in the order given.

    Each side gives its latest answer, and never one from another week. An answer whose text is
    known goes before one without, and then a rated one before an unrated one.
    """
    rated = Task.objects.filter(
        response=OuterRef("pk"), wave=OuterRef("wave"), state=Task.State.RATED
    )
    own = readable_responses(study).filter(model__name=model, prompt__key__in=prompts)
    ranked = own.annotate(
        known=Q(status=Response.Status.DONE),
        rated=Exists(rated),
    ).order_by("known", "rated", "wave__number")
    # The last of a prompt's rows is the one that stays in the dictionary.
    before, after = (
        dict(ranked.filter(wave__number__in=weeks).values_list("prompt__key", "pk"))
        for weeks in (weeks_before, weeks_after)
    )
    chosen = list(own.filter(pk__in=[*before.values(), *after.values()]))
    answers = {answer.response.pk: answer for answer in with_ratings(study, chosen)}
    return [
        Pair(answers[before[key]], answers[after[key]])
        for key in prompts
        if key in before and key in after
    ]
