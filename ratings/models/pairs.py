"""A comparison by people: its pairs of answers, who was shown which, and what they preferred."""

import uuid

from django.db import models
from django.utils import timezone

from evaluation.models import Response, Study, StudyModel, Wave
from evaluation.models.fields import JSONText
from ratings.models.tasks import Rater, Task


class Comparison(models.Model):
    """Two sides, each a model in a wave. Once it has ended, its pairs stay as they are."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="comparisons")
    base_model = models.ForeignKey(StudyModel, models.PROTECT, related_name="+")
    base_wave = models.ForeignKey(Wave, models.PROTECT, related_name="+")
    candidate_model = models.ForeignKey(StudyModel, models.PROTECT, related_name="+")
    candidate_wave = models.ForeignKey(Wave, models.PROTECT, related_name="+")
    margin = models.FloatField()
    seed = models.PositiveIntegerField()
    opened_by = models.TextField()  # a lead, a command or an alarm
    opened_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    verdict = models.CharField(max_length=10, blank=True)  # of the candidate, once it has ended
    outcome = JSONText(default=dict)  # the figures on which it ended

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["base_model", "base_wave", "candidate_model", "candidate_wave"],
                name="one_comparison_per_sides",
            ),
        )


class Pair(models.Model):
    """Both sides' answers to one prompt."""

    class State(models.TextChoices):
        WAITING = "waiting"
        JUDGED = "judged"
        IDENTICAL = "identical"  # a tie that nobody sees
        LEFT_OUT = "left_out"  # those who were at work could not rate it

    comparison = models.ForeignKey(Comparison, models.PROTECT, related_name="pairs")
    place = models.PositiveIntegerField()  # in the seeded order, from 1
    base = models.ForeignKey(Response, models.PROTECT, related_name="+")
    candidate = models.ForeignKey(Response, models.PROTECT, related_name="+")
    candidate_left = models.BooleanField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    # The judgment that counts. A pair that was abandoned and taken again can have a spare one.
    judgment = models.OneToOneField("Preference", models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["comparison", "place"], name="one_pair_per_place"),
        )


class PairTask(models.Model):
    """A pair that was shown to a rater."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    pair = models.ForeignKey(Pair, models.PROTECT, related_name="tasks")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="pair_tasks")
    state = models.CharField(max_length=10, choices=Task.State, default=Task.State.OPEN)
    revision = models.PositiveIntegerField(default=0)  # of its preference; 0 before the first
    shown_at = models.DateTimeField(default=timezone.now)  # its hold on the pair runs from here

    class Meta:
        constraints = (models.UniqueConstraint(fields=["pair", "rater"], name="one_pair_task"),)
        indexes = (models.Index(fields=["rater", "shown_at"], name="rater_pair_history"),)


class Preference(models.Model):
    """Append-only: a changed preference is a new revision."""

    task = models.ForeignKey(PairTask, models.PROTECT, related_name="ratings")
    revision = models.PositiveIntegerField()
    preference = models.SmallIntegerField(null=True)  # -2 for the left to 2; null if declined
    declined_reason = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["task", "revision"], name="one_preference_per_revision"
            ),
        )


class PairComment(models.Model):
    """What a rater tells the lead about a pair."""

    task = models.ForeignKey(PairTask, models.PROTECT, related_name="comments")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
