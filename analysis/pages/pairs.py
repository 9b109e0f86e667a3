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
from evaluation.conversations import tool_calls
from evaluation.models import Response, Study
from ratings.models import Task
from ratings.rendering.transcript import calls_html, prompt_html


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

    @property
    def prompt_html(self) -> str:
        return prompt_html(self.after.response.prompt.transcript)

    @cached_property
    def marked(self) -> tuple[Marked, Marked] | None:
        before, after = self._split
        return mark_differences(before.content, after.content) if self.has_texts else None

    @property
    def sides(self) -> list[tuple[Answer, Marked, str]]:
        """Each answer, its words in stretches and its calls as HTML. One, where both are one."""
        before, after = self._split
        texts = self.marked or [[(each.content, False)] for each in self._split]
        calls = (
            calls_html(before.calls, after.calls if self.has_texts else None, "del"),
            calls_html(after.calls, before.calls if self.has_texts else None, "ins"),
        )
        sides = zip((self.before, self.after), texts, calls, strict=True)
        return list(sides)[self.before is self.after :]

    @cached_property
    def _split(self) -> list[tool_calls.Answer]:
        return [tool_calls.split_answer(each.response.text) for each in (self.before, self.after)]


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
