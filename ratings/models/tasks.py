"""Raters, their seats on responses, and the scores that they give."""

import secrets
import uuid
from collections.abc import Iterator

from django.conf import settings
from django.db import models
from django.utils import timezone

from evaluation.models import Response, Study, Wave
from evaluation.models.fields import JSONText


def random_position() -> int:
    return secrets.randbits(62)


def random_marks(count: int) -> Iterator[tuple[str, int]]:
    """The `public_id` and `position` of so many tasks, as their defaults are, but in one draw."""
    drawn = secrets.token_hex(24 * count)
    for start in range(0, len(drawn), 48):
        own = drawn[start : start + 48]
        yield f"{own[:12]}4{own[13:16]}8{own[17:32]}", int(own[32:], 16) >> 2


class RaterQuerySet(models.QuerySet["Rater"]):
    def panel(self) -> "RaterQuerySet":
        """The invited raters who can sign in. Recruited ones get batches, and no share."""
        return self.filter(user__isnull=False, revoked_at=None, participant=None)


class Rater(models.Model):
    """One person in one study. The same person in another study is another rater."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="raters")
    name = models.TextField()  # for the lead alone; everyone else sees the pseudonym
    number = models.PositiveIntegerField()
    # Null for a rater known only through imported ratings.
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="rater"
    )
    simulated = models.BooleanField(default=False)
    joined_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    objects = RaterQuerySet.as_manager()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["study", "name"], name="one_rater_per_name"),
            models.UniqueConstraint(fields=["study", "number"], name="one_rater_per_pseudonym"),
        )

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def pseudonym(self) -> str:
        return f"R{self.number:02d}"


class Task(models.Model):
    """One rater's seat on one response in one wave."""

    class State(models.TextChoices):
        OPEN = "open"
        RATED = "rated"
        DECLINED = "declined"  # "cannot rate"
        WITHDRAWN = "withdrawn"  # the seat went to someone else, unrated
        LEFT_OUT = "left_out"  # rated by one who failed the checks; counts nowhere

    # Both random, so that neither the id nor the order tells a rater anything.
    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    position = models.BigIntegerField(default=random_position)
    # The wave in which it is rated. Later than the response's own for a bridge item.
    wave = models.ForeignKey(Wave, models.PROTECT, related_name="tasks")
    response = models.ForeignKey(Response, models.PROTECT, related_name="tasks")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="tasks")
    seat = models.PositiveSmallIntegerField(null=True)  # null: imported, or given up
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    revision = models.PositiveIntegerField(default=0)  # of its current rating; 0 before the first
    shown_at = models.DateTimeField(null=True)  # once seen, the seat stays with its rater

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["wave", "response", "rater"], name="one_seat_per_rater"
            ),
            models.UniqueConstraint(fields=["wave", "response", "seat"], name="one_rater_per_seat"),
        )
        indexes = (
            models.Index(fields=["rater", "state", "position"], name="next_task"),
            models.Index(fields=["rater", "wave", "state"], name="rater_progress"),
            models.Index(fields=["rater", "shown_at"], name="rater_history"),
        )


class RatingQuerySet(models.QuerySet["Rating"]):
    def current(self) -> "RatingQuerySet":
        """The latest revision of every task that has scores."""
        return self.filter(task__state=Task.State.RATED, revision=models.F("task__revision"))


class Rating(models.Model):
    """Append-only: a changed rating is a new revision."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="ratings")
    revision = models.PositiveIntegerField()
    scores = JSONText(default=dict)  # criterion -> whole number; empty if declined
    declined_reason = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = RatingQuerySet.as_manager()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["task", "revision"], name="one_rating_per_revision"),
        )


class Comment(models.Model):
    """What a rater tells the lead about a task. Append-only, and no part of any analysis."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="comments")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
