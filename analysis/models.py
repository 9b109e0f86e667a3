"""Stored analyses, so that no page has to fit a model, and who has been shown or told what."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import models
from django.utils import timezone

from evaluation.models import Audit, CanaryRun, Study, Wave
from evaluation.models.fields import JSONText
from ratings.models import Lead


@dataclass(frozen=True)
class Snapshot:
    """Stored `--json` results. They are stale once the data or the settings have moved on."""

    document: dict[str, Any]
    computed_at: datetime
    stale: bool

    @property
    def fitted(self) -> bool:
        """False while a study's verdicts are stored ahead of its mixed models."""
        return bool(self.document.get("fitted", True))


class StoredAnalysis(models.Model):
    """Derived data: it can be deleted, and the next analysis makes it again."""

    data_version = models.CharField(max_length=64)
    # Text, because PostgreSQL's JSON type would reorder the keys and respell the numbers.
    document_json = models.TextField()
    computed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def snapshot(self, data_version: str) -> Snapshot:
        stale = self.data_version != data_version
        return Snapshot(json.loads(self.document_json), self.computed_at, stale)


class Result(StoredAnalysis):
    study = models.OneToOneField(Study, models.CASCADE, related_name="result")


class AuditResult(StoredAnalysis):
    audit = models.OneToOneField(Audit, models.CASCADE, related_name="result")


class Unblinding(models.Model):
    """A lead chose to see a wave's scores by model before it was closed."""

    wave = models.OneToOneField(Wave, models.PROTECT, related_name="unblinding")
    lead = models.ForeignKey(Lead, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)


class Alert(models.Model):
    """One alarm on its way to one channel."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="alerts")
    alarm = models.TextField()  # what makes it the same alarm in every later analysis
    channel = models.CharField(max_length=10)
    text = models.TextField()
    claimed_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["study", "alarm", "channel"], name="one_alert_per_alarm"
            ),
        )


class CanaryVerdict(models.Model):
    """What a canary run showed, as it was said then. A later run or method never rewrites it."""

    run = models.OneToOneField(CanaryRun, models.PROTECT, related_name="verdict")
    status = models.CharField(max_length=10)
    sentence = models.TextField()
    calls = models.PositiveIntegerField()
    reads = models.CharField(max_length=15, blank=True)  # "probabilities" or "tokens"
    distance = models.FloatField(null=True)
    limit = models.FloatField(null=True)
    size = models.FloatField(null=True)  # of a change
    since = models.ForeignKey(CanaryRun, models.PROTECT, null=True, related_name="+")  # likewise
    memory = JSONText(default=dict)  # what the next run needs


class ComparisonMade(models.Model):
    """What `compare` was asked. The report and the supplement give each one, whatever it showed."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="comparisons_made")
    question = models.TextField()  # `Question.as_json`
    created_at = models.DateTimeField(default=timezone.now)
