"""Open links for raters from outside the team, and the people who came through them."""

import uuid

from django.db import models
from django.utils import timezone

from evaluation.models import Study
from ratings.models.tasks import Rater


class Recruitment(models.Model):
    """One link. It admits up to `places` people, whatever becomes of them."""

    class Work(models.TextChoices):
        RATINGS = "ratings"
        PAIRS = "pairs"

    study = models.ForeignKey(Study, models.PROTECT, related_name="recruitments")
    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    work = models.CharField(max_length=10, choices=Work, default=Work.RATINGS)
    places = models.PositiveIntegerField()
    # Each a code or a web address. The second is for those who fail the screening.
    completion = models.TextField()
    screened_out_completion = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    ends_at = models.DateTimeField()  # withdrawing the link brings it forward

    @property
    def path(self) -> str:
        return f"/take-part/{self.public_id}/"

    @property
    def has_ended(self) -> bool:
        return self.ends_at <= timezone.now()


class Participant(models.Model):
    """A recruited rater. They are no part of the panel, and get one batch."""

    class State(models.TextChoices):
        SCREENING = "screening"
        WORKING = "working"
        FINISHED = "finished"
        SCREENED_OUT = "screened_out"
        LEFT_OUT = "left_out"  # by the study's rule on quality
        ABANDONED = "abandoned"  # they may come back while the link lasts
        WITHDRAWN = "withdrawn"

    AT_WORK = (State.SCREENING, State.WORKING)

    rater = models.OneToOneField(Rater, models.PROTECT, related_name="participant")
    recruitment = models.ForeignKey(Recruitment, models.PROTECT, related_name="participants")
    # What the recruiting service calls the person and their submission. Empty once erased.
    outside_id = models.CharField(max_length=100, blank=True, db_index=True)
    outside_study = models.CharField(max_length=100, blank=True)
    outside_session = models.CharField(max_length=100, blank=True)
    browser = models.CharField(max_length=64, blank=True)  # a hash, to know a double click by
    consented_at = models.DateTimeField(default=timezone.now)
    consent_sha256 = models.CharField(max_length=64)
    state = models.CharField(max_length=12, choices=State, default=State.WORKING)
    state_since = models.DateTimeField(default=timezone.now)
    # As the rule on quality found them when the work ended.
    checks = models.PositiveSmallIntegerField(default=0)
    checks_passed = models.PositiveSmallIntegerField(default=0)
    failed_checks = models.BooleanField(default=False)
    erased_at = models.DateTimeField(null=True)
