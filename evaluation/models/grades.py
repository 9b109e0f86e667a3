"""Graders, and their scores of single responses. None of it is a person's rating."""

from django.db import models

from evaluation.models.calls import Call
from evaluation.models.fields import JSONText
from evaluation.models.studies import Study
from evaluation.models.waves import Response, Wave


class Grader(models.Model):
    """One model with one set of instructions. An amended grader is another one."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="graders")
    name = models.TextField()
    setup = models.CharField(max_length=64)  # the hash of its settings and rubrics
    pinned = JSONText(default=dict)  # as for a model under study

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["study", "setup"], name="one_grader_per_setup"),
        )

    def __str__(self) -> str:
        return self.name


class Grade(Call):
    """One response on every criterion. A bridge item's comes from an earlier wave than `wave`."""

    wave = models.ForeignKey(Wave, models.PROTECT, related_name="grades")
    grader = models.ForeignKey(Grader, models.PROTECT, related_name="grades")
    response = models.ForeignKey(Response, models.PROTECT, related_name="grades")
    read = models.BooleanField(default=False)
    scores = JSONText(default=dict)  # by criterion; null where the reply holds none

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["wave", "response"], name="one_grade_per_unit"),
        )
