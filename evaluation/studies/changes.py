"""What a reloaded study file would change, and which changes could pass for drift."""

from collections.abc import Iterator
from typing import Any

from evaluation.common.errors import UserError
from evaluation.conversations.asked import is_pasted_history
from evaluation.design.model_specs import ModelSpec
from evaluation.design.schema import Design
from evaluation.models import Grade, Judgment, Prompt, Response, Study, Wave
from evaluation.studies.retiring import with_history
from evaluation.studies.study_file import StudyPlan

# These say how to reach a model, not what it is asked.
OPERATIONAL_KEYS = {
    "base_url",
    "url",
    "permit",
    "api_key_env",
    "concurrency",
    "timeout_seconds",
    "max_attempts",
    "requests_per_minute",
    "tokens_per_minute",
    "input_price",
    "output_price",
    "extra_headers",
}
PROMPT_FIELDS = ("text", "domain", "reference", "tests", "schema", "policy", *Prompt.OPTIONAL)


def refuse_impossible(study: Study, plan: StudyPlan) -> None:
    """Stop changes that would make stored responses or ratings mean something else."""
    new = {prompt.key: prompt for prompt in plan.prompts}
    answered = Response.objects.filter(status__in=[Response.Status.DONE, Response.Status.TEXTLESS])
    for old in study.prompts.filter(pk__in=answered.values("prompt")):
        pasted = not old.messages and not old.retired and is_pasted_history(old.text)
        # Read as a conversation, such a prompt may have another id.
        if _rewritten(old, new[old.key]) if old.key in new else pasted:
            if pasted:
                raise UserError(
                    f"The prompt {old.key!r} is a list of messages that was sent as JSON text. "
                    "As a conversation it would get other answers. Give the study a new name."
                )
            misread = "If you have not edited it, name the bank's encoding with --encoding. "
            raise UserError(
                f"The prompt {old.key!r} has been answered, so its text and domain cannot change. "
                f"{'' if old.text.isascii() else misread}"
                "To correct it, give it a new prompt_id and load it with --amend: that retires "
                "the old one, whose answers stay."
            )
    # A panel that is added later may bring its own scale and criteria.
    awaits_panel = study.design.rating.raters_per_response and plan.only is None
    rated = awaits_panel or study.waves.exclude(tasks=None).exists()
    graded = Grade.objects.filter(wave__study=study, status=Grade.Status.DONE).exists()
    if (rated or graded) and answered.filter(wave__study=study).exists():
        for key in ("scale", "criteria"):
            if (stored := getattr(study.design.rating, key)) != getattr(plan.design.rating, key):
                raise UserError(
                    f"rating.{key} cannot change once responses are "
                    f"{'open for rating' if rated else 'graded'}. Restore {list(stored)}, "
                    "or give the study a new name."
                )


def _rewritten(old: Prompt, new: Prompt) -> bool:
    # An import may have left the text or the domain blank; filling those in is no change.
    return old.text not in ("", new.text) or old.domain not in ("", new.domain)


def last_entries(study: Study) -> dict[str, ModelSpec]:
    """By name, each model's entry as it was last loaded, even if it has left the file since."""
    removed = [model.last_entry for model in study.study_models.all() if model.last_entry]
    specs = *study.design.models, *Design.model_validate({"models": removed}).models
    return {spec.name: spec for spec in specs}


def protocol_changes(study: Study, plan: StudyPlan) -> list[str]:
    """The changes that need a recorded reason, because weekly data was collected without them."""
    collected = Response.objects.filter(
        wave__in=study.waves.weekly().filter(imported=False), status=Response.Status.DONE
    )
    answered_by = set(collected.values_list("model__name", flat=True).distinct())
    if not answered_by:
        return [*_rule_changes(study, plan), *_judge_changes(study, plan, rubrics=True)]
    apart = {"models", "judge", "grader", "spending"}
    old, new = (each.model_dump(mode="json", exclude=apart) for each in (study.design, plan.design))
    changes = list(differences("", old, new))
    new_specs = {spec.name: spec for spec in plan.design.models}
    for spec in last_entries(study).values():
        if spec.name in answered_by and spec.name in new_specs:
            old, new = (
                each.model_dump(mode="json", exclude=OPERATIONAL_KEYS)
                for each in (spec, new_specs[spec.name])
            )
            changes += differences(f"models.{spec.name}.", old, new)
    if study.rubrics != plan.rubrics:
        changes += differences("rubrics.", study.rubrics, plan.rubrics)
    return [*changes, *_judge_changes(study, plan), *_bank_changes(study, plan)]


def _rule_changes(study: Study, plan: StudyPlan) -> Iterator[str]:
    """The rule on quality is fixed once anybody has been given checks."""
    if study.waves.filter(kind=Wave.Kind.CHECKS).exists():
        rule = {"checks", "checks_per_batch", "max_missed_checks"}
        old, new = (
            each.recruiting.model_dump(mode="json", include=rule)
            for each in (study.design, plan.design)
        )
        yield from differences("recruiting.", old, new)


def _judge_changes(study: Study, plan: StudyPlan, *, rubrics: bool = False) -> Iterator[str]:
    """Adding a first judge or grader is free, and so is changing one that has not answered yet."""
    calls = {
        "judge": Judgment.objects.filter(judge__study=study),
        "grader": Grade.objects.filter(wave__study=study),
    }
    for role, asked in calls.items():
        if not asked.filter(status=Response.Status.DONE).exists():
            continue
        dumps: list[dict[str, Any]] = [
            spec.model_dump(mode="json", exclude=OPERATIONAL_KEYS) if spec else {}
            for spec in (getattr(study.design, role), getattr(plan.design, role))
        ]
        old, new = dumps
        if old and new:
            yield from differences(f"{role}.", old, new)
        elif old or new:
            yield f"{role} {(old | new)['name']}: {'removed' if old else 'added'}"
        if rubrics and role == "grader":
            yield from differences("rubrics.", study.rubrics, plan.rubrics)


def differences(prefix: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for key in sorted(old.keys() | new.keys()):
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from differences(f"{prefix}{key}.", before, after)
        elif prefix in ("models.", "prompts.", "rubrics.") and before != after:  # too long
            fate = "added" if before is None else "removed" if after is None else "changed"
            yield f"{prefix}{key}: {fate}"
        elif before != after:
            yield f"{prefix}{key}: from {before!r} to {after!r}"


def _bank_changes(study: Study, plan: StudyPlan) -> Iterator[str]:
    old = {prompt.key: prompt for prompt in study.prompts.order_by("pk")}
    for prompt in plan.prompts:
        stored = old.pop(prompt.key, None)
        if stored is None:
            yield f"prompt {prompt.key}: added"
        elif stored.sha256 != prompt.sha256:
            fields = [f for f in PROMPT_FIELDS if getattr(stored, f) != getattr(prompt, f)]
            yield f"prompt {prompt.key}: {', '.join(fields) or 'the spelling of its JSON'} changed"
    kept = with_history(study)
    yield from (f"prompt {key}: removed" for key in old if key not in kept)
