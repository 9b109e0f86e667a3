"""What each import did to a study, so that it can be taken back."""

from django.db import models
from django.utils import timezone

from evaluation.models.fields import JSONText
from evaluation.models.studies import Study


class Import(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="imports")
    source = models.TextField()  # the file's name
    # Both by table, such as "ratings.Task".
    added = JSONText(default=dict)  # [first id, last id] of each run of new rows
    filled = JSONText(default=dict)  # [the fields as they were, the ids of those rows]
    design_hash = models.CharField(max_length=64)  # of the settings and the bank that it left
    created_at = models.DateTimeField(default=timezone.now)
