"""What was drawn or decided about a wave's seats, kept so that assigning again changes nothing."""

from django.db import models
from django.utils import timezone

from evaluation.models import Response, Wave
from evaluation.models.fields import JSONText
from ratings.models.tasks import Rater, Task


class BridgeItem(models.Model):
    """An earlier response that is rated again in this wave."""

    wave = models.ForeignKey(Wave, models.PROTECT, related_name="bridge_items")
    response = models.ForeignKey(Response, models.PROTECT, related_name="bridge_items")
    first_raters = JSONText()  # ids of those who had scored it; it has a seat for each

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["wave", "response"], name="one_bridge_item"),
        )


class LeanDraw(models.Model):
    """Whether a response of the lean design gets the full number of raters, or one."""

    response = models.OneToOneField(Response, models.PROTECT, related_name="lean_draw")
    overlap = models.BooleanField()


class Excusal(models.Model):
    """The lead took this rater's unrated tasks away, and they get no more in this wave."""

    wave = models.ForeignKey(Wave, models.PROTECT, related_name="excusals")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="excusals")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["wave", "rater"], name="one_excusal"),)


class Handover(models.Model):
    """A task that the lead gave to its rater by name, on top of their own share."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="handover")


class ClosingFigures(models.Model):
    """The figures of a closed wave that are slow to compute, or that follow the study file."""

    wave = models.OneToOneField(Wave, models.PROTECT, related_name="closing_figures")
    agreement = JSONText()
    vacant_seats = models.PositiveIntegerField()
    masked_responses = models.PositiveIntegerField()
