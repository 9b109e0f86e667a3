"""Freezing a study's plan, and holding later changes to an amendment."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from evaluation.common.errors import UserError
from evaluation.grader.prompt import instructions
from evaluation.judge.prompt import SYSTEM, USER_TEMPLATE
from evaluation.models import Preregistration, Response, Study
from evaluation.studies.changes import OPERATIONAL_KEYS, differences

CHANGES_SHOWN = 10
_AUTOMATIC = (
    "The automatic alarms: exact permutation tests of each model's latest waves against its "
    "earlier ones, paired by prompt, on every automatic measure and on the wording, with one 5% "
    "error budget over all models, measures and planned waves."
)
GRADER_ANALYSIS = (
    "The grader's alarm: on each criterion, each model's last one, two and four waves against its "
    "earlier ones, paired by prompt, less the grader's own shift on earlier answers that it scores "
    "again, with a 5% error budget of its own over all models, criteria and planned waves."
)
ANALYSES = {
    "primary": "The alarm on the primary criterion: each model's last one, two and four waves "
    "against its earlier ones, paired by prompt, less the panel's shift on the bridge items, with "
    "one 5% error budget over all models and planned waves.",
    "automatic": _AUTOMATIC,
    "estimates": "A REML mixed model of score by model and week on the independent ratings, with "
    "random intercepts for prompt, rater, response, prompt by model and rater by week. "
    "Satterthwaite degrees of freedom; each week against the model's first, with "
    "Holm's correction.",
    "descriptive": "Krippendorff's alpha by week, PELT change points, and ICC(2,k).",
    "secondary": "The other criteria, the automatic scores, the safety metrics, the judge's "
    "calibration, and the simple and adjudicated fits.",
    "exploratory": "Everything by domain or by prompt.",
}
ANALYSES_WITHOUT_PANEL = {
    "primary": _AUTOMATIC,
    "descriptive": "Each measure's mean by model and wave, and the size of each change.",
    "secondary": "The safety metrics, and the judge's comparisons if there is a judge.",
    "exploratory": ANALYSES["exploratory"],
}


def plan_of(study: Study) -> dict[str, Any]:
    """What a preregistration freezes. The prompts are in it as hashes, so they stay private."""
    design = study.design
    specs = {spec.name: spec for spec in design.models}
    return {
        "study": study.name,
        "settings": design.model_dump(
            mode="json", exclude={"models", "judge", "grader", "spending"}
        ),
        "models": {
            name: specs[name].model_dump(mode="json", exclude=OPERATIONAL_KEYS)
            if name in specs
            else {}
            for name in study.study_models.values_list("name", flat=True)
            if name in specs or not specs or _was_imported(study, name)
        },
        "judge": design.judge and design.judge.model_dump(mode="json", exclude=OPERATIONAL_KEYS),
        "judge_prompt": {"system": SYSTEM, "user": USER_TEMPLATE},
        "rubrics": study.rubrics,
        "prompts": {prompt.key: prompt.sha256 for prompt in study.prompts.all()},
        **_grader_plan(study),
    }


def _grader_plan(study: Study) -> dict[str, Any]:
    if (spec := study.design.grader) is None:
        return {}
    settings = spec.model_dump(mode="json", exclude=OPERATIONAL_KEYS)
    return {"grader": settings, "grader_prompt": instructions(study, "")}


def _was_imported(study: Study, model: str) -> bool:
    return Response.objects.filter(
        wave__study=study, wave__imported=True, model__name=model
    ).exists()


@transaction.atomic
def preregister(study: Study, *, panel: bool = True) -> tuple[Preregistration, bool]:
    """Freeze the plan, unless it is frozen. Also returns whether that happened now."""
    study = Study.objects.select_for_update().get(pk=study.pk)
    if frozen := Preregistration.objects.filter(study=study).first():
        return frozen, False
    if not study.prompts.exists():
        raise UserError(f"{study} has no prompts, so there is no plan to freeze. Run load_study.")
    analyses = ANALYSES if panel else ANALYSES_WITHOUT_PANEL
    analyses = analyses | ({"grader": GRADER_ANALYSIS} if study.design.grader else {})
    plan = plan_of(study) | {"bank_sha256": study.bank_hash(), "analyses": analyses, "panel": panel}
    answered = Response.objects.exclude(
        status__in=[Response.Status.PENDING, Response.Status.FAILED]
    )
    waves = study.waves.weekly().filter(pk__in=answered.values("wave"))
    frozen = Preregistration.objects.create(
        study=study,
        plan_json=json.dumps(plan, indent=2, sort_keys=True, ensure_ascii=False) + "\n",
        weeks_collected=list(waves.values_list("number", flat=True)),
    )
    return frozen, True


@contextmanager
def guarding_plan(name: str, reason: str, also: Sequence[str] = ()) -> Iterator[bool]:
    """Record what the block changes in a frozen plan, or refuse it. Use inside a transaction.

    `also` are changes that the plan does not show. Yields whether the study has a frozen plan.
    """
    study = Study.objects.filter(name=name, preregistration__isnull=False).first()
    before = plan_of(study) if study else {}
    yield study is not None
    if study:
        changes = [*also, *differences("", before, plan_of(Study.objects.get(pk=study.pk)))]
        record_amendment(study, changes, reason, "is preregistered, and this changes its plan")


def record_amendment(study: Study, changes: list[str], reason: str, why: str) -> None:
    if not changes:
        return
    if not reason.strip():
        listed = [f"  {change}" for change in changes[:CHANGES_SHOWN]]
        if len(changes) > CHANGES_SHOWN:
            listed.append(f"  and {len(changes) - CHANGES_SHOWN} more")
        remedy = 'Undo them, or add --amend "REASON" to record them as an amendment.'
        raise UserError("\n".join([f"The study {study.name!r} {why}:", *listed, remedy]))
    study.amendments.create(reason=reason.strip(), changes=changes)
