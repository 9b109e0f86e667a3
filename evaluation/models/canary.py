"""The canary's runs, and the calls that they make."""

from django.db import models
from django.utils import timezone

from evaluation.models.calls import Call
from evaluation.models.studies import Study


class CanaryRun(models.Model):
    """One round of probes to one model. It is never resumed: later calls would be another day's."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="canary_runs")
    model = models.TextField()  # by name, so that the history outlives the model's entry
    number = models.PositiveIntegerField()
    setup = models.CharField(max_length=64)  # a hash of all that decides how the model is asked
    top_logprobs = models.PositiveSmallIntegerField()
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["study", "model", "number"], name="one_canary_run"),
        )


class CanaryCall(Call):
    run = models.ForeignKey(CanaryRun, models.PROTECT, related_name="calls")
    probe = models.PositiveSmallIntegerField()  # its place among the probes
