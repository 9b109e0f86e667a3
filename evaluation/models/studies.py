"""A study, its prompt bank and the models that it follows."""

import hashlib
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db import models
from django.utils import timezone

from evaluation.common.wave_names import Period, WaveNames
from evaluation.conversations.messages import last_user_turn
from evaluation.conversations.turns import Transcript
from evaluation.models.fields import JSONText

if TYPE_CHECKING:
    from evaluation.design.schema import Design


class Study(models.Model):
    name = models.CharField(max_length=64, unique=True)
    settings = JSONText(default=dict)
    rubrics = JSONText(default=dict)
    # Set for good once any simulated response or rater enters the study.
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @cached_property
    def design(self) -> "Design":
        from evaluation.design.schema import Design

        return Design.model_validate(self.settings)

    @cached_property
    def wave_names(self) -> WaveNames:
        dated = (
            self.waves.weekly()
            .exclude(first_day=None)
            .values_list("number", "first_day", "last_day")
        )
        periods = {week: Period(first, last) for week, first, last in dated if first and last}
        return WaveNames.of_periods(periods, self.design.schedule.cadence_days)

    def model_histories(self) -> dict[str, list[str]]:
        """By each model's name, all the names that it has had, from the first to this one."""
        stored = self.study_models.values_list("name", "former_names")
        return {name: [*former, name] for name, former in stored}

    def present_names(self) -> dict[str, str]:
        """By each name that a model has had, the one that it has."""
        return {each: name for name, had in self.model_histories().items() for each in had}

    def bank_hash(self) -> str:
        """SHA-256 of the prompts' hashes, retired ones too, sorted and joined by line breaks."""
        hashes = sorted(prompt.sha256 for prompt in self.prompts.all())
        return hashlib.sha256("\n".join(hashes).encode()).hexdigest()


class Prompt(models.Model):
    CHECKS = ("must_contain", "must_not_contain", "pattern")
    OPTIONAL = ("messages", "tools", "expected_tool", "expected_arguments", *CHECKS)

    study = models.ForeignKey(Study, models.PROTECT, related_name="prompts")
    key = models.TextField()  # the prompt_id column
    text = models.TextField(blank=True)  # blank while known only through imported ratings
    domain = models.TextField(blank=True)
    reference = models.TextField(blank=True)
    tests = models.TextField(blank=True)
    schema = models.TextField(blank=True)
    policy = models.BooleanField(default=False)
    messages = JSONText(default=list)  # if any, these are sent, and `text` spells them out
    tools = JSONText(default=list)
    expected_tool = models.TextField(blank=True)  # a name, "none", or blank where nothing is said
    expected_arguments = JSONText(default=dict)
    must_contain = models.TextField(blank=True)
    must_not_contain = models.TextField(blank=True)
    pattern = models.TextField(blank=True)
    retired = models.BooleanField(default=False)  # no longer asked; its history stays

    class Meta:
        constraints = (models.UniqueConstraint(fields=["study", "key"], name="one_prompt_per_id"),)

    def __str__(self) -> str:
        return self.key

    @property
    def question(self) -> str:
        """The prompt, or a conversation's last user turn."""
        return last_user_turn(self.messages) if self.messages else self.text

    @property
    def transcript(self) -> Transcript:
        return Transcript.of(self.text, self.messages, self.tools)

    @property
    def optional(self) -> dict[str, Any]:
        """The optional fields that are set. Only those are in the hash."""
        return {name: value for name in self.OPTIONAL if (value := getattr(self, name))}

    @property
    def sha256(self) -> str:
        """Covers all that decides how the prompt is asked and scored."""
        parts = [self.key, self.text, self.domain, self.reference, self.tests, self.schema]
        # The order of keys matters only in tools, which the model reads as they are written.
        added = [self.optional, json.dumps(self.tools)] if self.optional else []
        spelled = json.dumps([*parts, self.policy, *added], sort_keys=True)
        return hashlib.sha256(spelled.encode()).hexdigest()


class StudyModel(models.Model):
    """A language model under study. How to reach it is in the design, under the same name."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="study_models")
    name = models.TextField()
    # What the first wave settled and later ones must repeat: revision, device, dtype, batching.
    pinned = JSONText(default=dict)
    former_names = JSONText(default=list)
    last_entry = JSONText(default=dict)  # in the study file, while the model is out of it

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["study", "name"], name="one_model_per_name"),
        )

    def __str__(self) -> str:
        return self.name


class Amendment(models.Model):
    """A change to a study that is under way, with the lead's reason."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="amendments")
    reason = models.TextField()
    changes = JSONText()  # one line of text for each changed key or prompt
    created_at = models.DateTimeField(default=timezone.now)


class Preregistration(models.Model):
    """The plan as it was frozen. Amendments tell what has changed since."""

    study = models.OneToOneField(Study, models.PROTECT, related_name="preregistration")
    plan_json = models.TextField()  # as text, since its hash is of these very bytes
    weeks_collected = JSONText(default=list)  # before the plan was frozen
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.plan_json.encode()).hexdigest()
