"""Scores that a user measured elsewhere."""

from django.db import models

from evaluation.models.studies import StudyModel
from evaluation.models.waves import Wave


class ImportedScore(models.Model):
    wave = models.ForeignKey(Wave, models.PROTECT, related_name="imported_scores")
    model = models.ForeignKey(StudyModel, models.PROTECT, related_name="imported_scores")
    measure = models.TextField()
    # An id that need not be in the bank, which every wave asks. Blank for the total of a run.
    prompt = models.TextField(blank=True)
    domain = models.TextField(blank=True)
    date = models.TextField(blank=True)  # ISO 8601 in UTC, with the time if the file gave one
    value = models.FloatField()
    lower_is_better = models.BooleanField(default=False)  # the same in all rows of a measure
