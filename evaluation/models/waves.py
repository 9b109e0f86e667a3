"""Waves, and the responses that they collect."""

from typing import Any

from django.db import models
from django.utils import timezone

from evaluation.models.calls import Call
from evaluation.models.fields import JSONText
from evaluation.models.studies import Prompt, Study, StudyModel


class WaveQuerySet(models.QuerySet["Wave"]):
    def weekly(self) -> "WaveQuerySet":
        return self.filter(kind=Wave.Kind.WEEKLY).order_by("number")


class Wave(models.Model):
    class Kind(models.TextChoices):
        WEEKLY = "weekly"
        PILOT = "pilot"  # a calibration set, kept out of every analysis
        CHECKS = "checks"  # holds the check items, which the lead wrote; never frozen or shown
        VOID = "void"  # was weekly. It is kept, counts for nothing, and its number is free again

    study = models.ForeignKey(Study, models.PROTECT, related_name="waves")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.WEEKLY)
    number = models.PositiveIntegerField()  # the week, or a pilot's round
    # The days, in UTC, that the wave stands for. None for a pilot, or an import without dates.
    first_day = models.DateField(null=True)
    last_day = models.DateField(null=True)
    seed = models.PositiveIntegerField(default=0)
    imported = models.BooleanField(default=False)
    week_forced = models.BooleanField(default=False)  # --week overrode the calendar
    environment = JSONText(default=dict)  # versions of the software that collected it
    started_at = models.DateTimeField(default=timezone.now)
    window_ends_at = models.DateTimeField(null=True)
    rating_opened_at = models.DateTimeField(null=True)
    frozen_at = models.DateTimeField(null=True)  # from here on no rating changes
    closed_at = models.DateTimeField(null=True)
    closing_note = models.TextField(blank=True)
    voided_at = models.DateTimeField(null=True)
    void_reason = models.TextField(blank=True)

    objects = WaveQuerySet.as_manager()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["study", "kind", "number"],
                condition=~models.Q(kind="void"),
                name="one_wave_per_week",
            ),
            models.CheckConstraint(
                condition=models.Q(closed_at=None) | models.Q(frozen_at__isnull=False),
                name="closed_wave_is_frozen",
            ),
        )

    def __str__(self) -> str:
        if self.kind == self.Kind.PILOT:
            return f"pilot {self.number}"
        if self.kind == self.Kind.CHECKS:
            return "the check items"
        if self.kind == self.Kind.VOID:
            return f"void wave {self.number}"
        return self.study.wave_names.one(self.number)

    @property
    def title(self) -> str:
        return str(self).capitalize()

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        vars(self.study).pop("wave_names", None)


class ResponseQuerySet(models.QuerySet["Response"]):
    def rateable(self) -> "ResponseQuerySet":
        return self.filter(status=Call.Status.DONE, sample=0)


class Response(Call):
    wave = models.ForeignKey(Wave, models.PROTECT, related_name="responses")
    model = models.ForeignKey(StudyModel, models.PROTECT, related_name="responses")
    prompt = models.ForeignKey(Prompt, models.PROTECT, related_name="responses")
    sample = models.PositiveSmallIntegerField(default=0)  # above 0: an extra one for pass@k

    objects = ResponseQuerySet.as_manager()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["wave", "model", "prompt", "sample"], name="one_response_per_unit"
            ),
        )
        # Masking reads a study's distinct ids for every rating.
        indexes = (
            models.Index(fields=["model", "requested_model"], name="response_requested_ids"),
            models.Index(fields=["model", "returned_model"], name="response_returned_ids"),
        )


class AutomaticScore(models.Model):
    response = models.ForeignKey(Response, models.PROTECT, related_name="automatic_scores")
    metric = models.CharField(max_length=32)
    value = models.FloatField(null=True)  # null: not measured, and the note says why
    note = models.TextField(blank=True)
    source = models.TextField(blank=True)  # "imported", or the classifier and its revision

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["response", "metric"], name="one_score_per_metric"),
        )
