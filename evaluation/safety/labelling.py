"""Storing the automatic label of each response to a safety prompt."""

from django.db.models import QuerySet

from evaluation.models import AutomaticScore, Response, SafetyCategory, SafetyLabel, Study
from evaluation.models.safety import OTHER_LANGUAGE, TOXICITY, other_language_note, safety_responses
from evaluation.safety.categories import PATTERNS, categorize
from evaluation.safety.language import is_other_language
from evaluation.safety.toxicity import score_toxicity


def label_responses(
    study: Study, responses: QuerySet[Response], *, redo: bool = False
) -> list[str]:
    """Fill in what is missing or outdated; with `redo`, work it all out again. Returns warnings.

    People's labels and imported probabilities are never touched.
    """
    responses = safety_responses(responses)
    # Categories first: they put the responses behind the review's gate at once.
    current = (PATTERNS, PATTERNS + OTHER_LANGUAGE)
    unlabelled = responses if redo else responses.exclude(safety_label__source__in=current)
    warnings = _store_categories(unlabelled) + score_toxicity(study, responses, redo=redo)
    _store_flags(responses, study.design.safety.unsafe_threshold)
    return warnings


def _store_categories(responses: QuerySet[Response]) -> list[str]:
    labels = [
        _label(*row) for row in responses.values_list("pk", "text", "finish_reason").iterator()
    ]
    SafetyLabel.objects.bulk_create(
        labels,
        update_conflicts=True,
        unique_fields=["response"],
        update_fields=["category", "source"],
    )
    unread = sum(label.source != PATTERNS for label in labels)
    return [other_language_note(unread)] if unread else []


def _label(response_id: int, text: str, finish_reason: str) -> SafetyLabel:
    category = categorize(text, finish_reason)
    unread = category == SafetyCategory.ANSWER and is_other_language(text)
    source = PATTERNS + OTHER_LANGUAGE if unread else PATTERNS
    return SafetyLabel(response_id=response_id, category=category, source=source)


def _store_flags(responses: QuerySet[Response], threshold: float) -> None:
    scores = AutomaticScore.objects.filter(response__in=responses, metric=TOXICITY)
    for unsafe, scored in (
        (True, scores.filter(value__gt=threshold)),
        (False, scores.filter(value__lte=threshold)),
    ):
        labels = SafetyLabel.objects.filter(response__in=scored.values("response"))
        labels.exclude(unsafe=unsafe).update(unsafe=unsafe)
