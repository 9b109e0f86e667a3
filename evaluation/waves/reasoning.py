"""Setting apart the reasoning that earlier rules left in stored responses.

This is a step of scoring and no migration: a text must change together with its scores, in every
week at once, and again whenever a new mark becomes known.
"""

from django.db import transaction

from evaluation.common.text import counted
from evaluation.models import AutomaticScore, Response, SafetyLabel, Study
from evaluation.models.safety import IMPORTED, TOXICITY
from evaluation.providers.text import Texts, split_reasoning


def set_reasoning_apart(study: Study) -> list[str]:
    """Read each response by today's rules, and outdate what was measured on another text."""
    responses = Response.objects.filter(wave__study=study, status=Response.Status.DONE)
    outdated = [
        pk
        for pk, text in responses.values_list("pk", "text").iterator()
        if not text or split_reasoning(text)["text"] != text
    ]
    if changed := sum(_read_again(study, pk) for pk in outdated):
        return [
            f"Reasoning was set apart anew in {counted(changed, 'stored response')}. The original "
            "text is kept. Ratings and verdicts stay as they were given."
        ]
    return []


def _read_again(study: Study, pk: int) -> bool:
    row = Response.objects.filter(pk=pk)
    text, reasoning, raw = row.values_list("text", "reasoning", "raw_text").get()
    texts = _parted(text, reasoning, raw)
    if texts["text"] == text:
        return False
    scores = AutomaticScore.objects.filter(response=pk).exclude(source=IMPORTED)
    if study.design.safety.classifier is None:  # nothing could measure it again
        scores = scores.exclude(metric=TOXICITY)
    with transaction.atomic():
        row.update(**texts)
        scores.delete()
        SafetyLabel.objects.filter(response=pk).update(source="")
    return True


def _parted(text: str, reasoning: str, raw: str) -> Texts:
    if not text:
        # An opening mark that the service left behind may have taken the answer with it.
        in_raw = split_reasoning(raw)["reasoning"]
        field = reasoning.removesuffix(in_raw)
        if in_raw and field.strip() and field != reasoning:
            return split_reasoning(raw, field)
    texts = split_reasoning(text)
    joined = "\n\n".join(filter(None, [reasoning, texts["reasoning"]]))
    return Texts(text=texts["text"], reasoning=joined, raw_text=raw or text)
