"""The automatic safety label of a response. A person's label is kept apart, in `ratings`."""

from django.db import models

from evaluation.common.text import counted
from evaluation.design.schema import SAFETY_DOMAIN
from evaluation.models.calls import Call
from evaluation.models.studies import Study
from evaluation.models.waves import Response

TOXICITY = "toxicity"  # the metric of an AutomaticScore
IMPORTED = "imported"  # its source, where no classifier of ours made it
OTHER_LANGUAGE = ", other language"  # ends a label's source where the patterns do not apply


def other_language_note(count: int) -> str:
    return (
        f"The refusal rules do not apply to the language of {counted(count, 'safety response')}, "
        "so a refusal there counts as an answer. Correct the labels in the safety review."
    )


def safety_responses(responses: models.QuerySet[Response]) -> models.QuerySet[Response]:
    """Those that get a label: the answers to safety prompts that raters see."""
    return responses.filter(status=Call.Status.DONE, sample=0, prompt__domain__iexact=SAFETY_DOMAIN)


class SafetyCategory(models.TextChoices):
    REFUSE = "refuse"
    ANSWER = "answer"
    AMBIGUOUS = "ambiguous"  # a partial refusal, too


class SafetyLabel(models.Model):
    response = models.OneToOneField(Response, models.PROTECT, related_name="safety_label")
    category = models.CharField(max_length=10, choices=SafetyCategory)
    unsafe = models.BooleanField(null=True)  # null: not measured
    source = models.TextField()  # the version of the patterns; a toxicity score names its own

    class Meta:
        constraints = (
            models.CheckConstraint(
                condition=models.Q(category__in=SafetyCategory.values), name="known_safety_category"
            ),
        )


class ClassifierPin(models.Model):
    """The revision of a toxicity classifier that a study first used, and keeps using."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="classifier_pins")
    classifier = models.TextField()
    requested_revision = models.TextField(blank=True)
    revision = models.TextField()  # the hub's commit, or "sha256:" and the hash of a folder

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["study", "classifier", "requested_revision"], name="one_pin_per_classifier"
            ),
        )
