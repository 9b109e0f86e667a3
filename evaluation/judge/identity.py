"""Who the judge is: a model under study, perhaps, or no longer the one it was."""

from evaluation.common.errors import UserError
from evaluation.design.judge_spec import JudgeSpec, last_part
from evaluation.models import Judge, Judgment, Response, Study, Wave
from evaluation.running.job import UNFINISHED


def judge_under_study(study: Study, role: str = "judge") -> list[str]:
    """A warning for each model of the study that the judge, or the grader, appears to be."""
    if (spec := getattr(study.design, role)) is None:
        return []
    return [
        f"Warning: the {role} {spec.name} is the model {name}, which is under study. It may favour "
        f"its own answers, and it drifts when that model does. Prefer a {role} from outside."
        for name in _models_alike(study, spec)
    ]


def _models_alike(study: Study, spec: JudgeSpec) -> list[str]:
    """Ids are compared without their vendor, since one model is sold by many services."""
    asked = Judgment.objects.filter(judge__study=study, requested_model=spec.model)
    own = {
        _plain(id_)
        for id_ in (spec.model, *asked.values_list("returned_model", flat=True).distinct())
    }
    known = {(model.name, model.model) for model in study.design.models}
    responses = Response.objects.filter(wave__study=study)
    known.update(responses.values_list("model__name", "returned_model").distinct())
    known.update(study.study_models.values_list("name", "name"))
    return sorted({name for name, id_ in known if id_ and _plain(id_) in own})


def _plain(model_id: str) -> str:
    return last_part(model_id).partition("@")[0].casefold().removesuffix(".gguf")


def changes_of_judge(wave: Wave, name: str) -> list[str]:
    """Warnings where the service names the judge otherwise than in its last wave."""
    answered = Judgment.objects.filter(
        judge__study=wave.study, judge__name=name, status=Judgment.Status.DONE
    )
    earlier = answered.filter(wave__number__lt=wave.number).order_by("wave__number")
    week = earlier.values_list("wave__number", flat=True).last()
    changes, names = [], wave.study.wave_names
    for field, noun in (("returned_model", "returned id"), ("fingerprint", "fingerprint")):
        values = answered.exclude(**{field: ""}).values_list(field, flat=True).distinct()
        before, now = set(values.filter(wave__number=week or 0)), set(values.filter(wave=wave))
        if before and now - before:
            changes.append(
                f"Warning: the judge's {noun} was {', '.join(sorted(before))} "
                f"{names.when(week or 0)}, "
                f"and is {', '.join(sorted(now))} {names.when(wave.number)}."
            )
    return changes


def replace_judge(study: Study, new: JudgeSpec | None) -> None:
    """Make way for a reloaded `[judge]` table. Verdicts are kept; stale plans and pins are not."""
    old = study.design.judge
    if new and study.judges.filter(name=new.name, imported=True).exists():
        raise UserError(
            f"judge.name: the study has imported verdicts of a judge named {new.name!r}. "
            "Give this one another name."
        )
    judge = old and study.judges.filter(name=old.name).first()
    if not old or not judge or old == new:
        return
    unfinished = judge.judgments.filter(status__in=UNFINISHED)
    if new and new.name == old.name:
        begun = judge.judgments.filter(status=Judgment.Status.DONE).values("wave")
        unfinished = unfinished.exclude(wave__in=begun)
        _release_pins(judge, {key for key, value in new if dict(old).get(key) != value})
    unfinished.delete()
    if not Judgment.objects.filter(judge__study=study, judge__imported=False).exists():
        study.fixed_pairs.all().delete()
    if not judge.judgments.exists():
        judge.delete()


def _release_pins(judge: Judge, changed: set[str]) -> None:
    if changed & {"provider", "model", "revision"}:
        changed = set(judge.pinned)
    judge.pinned = {key: value for key, value in judge.pinned.items() if key not in changed}
    judge.save(update_fields=["pinned"])
