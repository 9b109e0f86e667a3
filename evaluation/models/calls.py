"""The record of one call to a model, shared by every kind of unit of work."""

from django.db import models

from evaluation.conversations.tool_calls import split_answer
from evaluation.models.fields import JSONText


class Call(models.Model):
    """A row that is planned first and filled once, so that running again resumes."""

    class Status(models.TextChoices):
        PENDING = "pending"
        FAILED = "failed"  # missing for now; never a score of 0
        DONE = "done"
        TEXTLESS = "textless"  # known only through imported ratings or judgments

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    position = models.PositiveIntegerField(default=0)  # in the seeded order of asking
    claimed_by = models.CharField(max_length=64, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    text = models.TextField(blank=True)  # what is shown and scored, with any tool calls
    tool_calls = JSONText(default=list)  # as received, with their ids
    reasoning = models.TextField(blank=True)  # stored, never shown or scored
    raw_text = models.TextField(blank=True)  # as received, where that differs from text
    requested_model = models.TextField(blank=True)
    returned_model = models.TextField(blank=True)
    parameters = JSONText(default=dict)  # as sent, without messages or keys
    called_at = models.DateTimeField(null=True)
    finish_reason = models.TextField(blank=True)
    usage = JSONText(default=dict)
    latency_seconds = models.FloatField(null=True)
    fingerprint = models.TextField(blank=True)
    # {"token": …, "top": {token: log probability}} per token, where asked for and offered.
    logprobs = JSONText(default=list)

    class Meta:
        abstract = True

    @property
    def content(self) -> str:
        """The text without its tool calls."""
        return split_answer(self.text).content
