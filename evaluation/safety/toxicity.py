"""Giving responses a toxicity probability from the study's pinned classifier."""

import gc
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from evaluation.common import extras
from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.design.model_specs import LocalSpec
from evaluation.models import AutomaticScore, ClassifierPin, Response, Study
from evaluation.models.safety import IMPORTED, TOXICITY

if TYPE_CHECKING:
    from evaluation.providers.checkpoints import Checkpoint


def score_toxicity(study: Study, responses: QuerySet[Response], *, redo: bool) -> list[str]:
    """Score those without a probability; with `redo`, all but the imported. Returns warnings."""
    name = study.design.safety.classifier
    if name is None:
        return []
    kept = AutomaticScore.objects.filter(metric=TOXICITY, value__isnull=False)
    if redo:
        kept = kept.filter(source=IMPORTED)
    waiting = list(responses.exclude(pk__in=kept.values("response")).values_list("pk", flat=True))
    if not waiting:
        return []
    try:
        _score(study, name, waiting)
    except Exception as error:  # other people's model files fail in any way; a wave must go on
        cause = str(error) if isinstance(error, UserError) else _unexpected(error)
        return [
            f"Toxicity was not measured for {counted(len(waiting), 'response')}: the classifier "
            f"{name} ([safety] in the study file) cannot be used. {cause} Then run rescore."
        ]
    finally:
        gc.collect()  # the next step may load a model of its own
    return []


def _unexpected(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0][:200].rstrip(".")
    return f"{type(error).__name__}: {first_line}. Check its files, or name another."


def _score(study: Study, name: str, waiting: list[int]) -> None:
    """Takes each id off `waiting` once its score is stored."""
    if problem := extras.problem("local", "torch", "transformers"):
        raise UserError(problem)
    settings = study.design.safety
    asked = {"study": study, "classifier": name, "requested_revision": settings.revision or ""}
    pin = ClassifierPin.objects.filter(**asked).first()
    checkpoint = _checkpoint(name, pin.revision if pin else settings.revision)
    if pin and pin.revision != checkpoint.revision:
        raise UserError("Its files have changed. Restore them, or give the folder a new name.")
    # Only now, so that a classifier that is not there costs no import of torch.
    from evaluation.safety.classifier import Classifier

    classifier = Classifier(checkpoint.folder, settings.label)
    ClassifierPin.objects.get_or_create(**asked, defaults={"revision": checkpoint.revision})
    source = f"{name}@{checkpoint.revision} ({classifier.label})"
    while waiting:
        text = Response.objects.values_list("text", flat=True).get(pk=waiting[-1])
        score = {"value": classifier.toxicity(text), "note": "", "source": source}
        AutomaticScore.objects.update_or_create(
            response_id=waiting[-1], metric=TOXICITY, defaults=score
        )
        waiting.pop()


def _checkpoint(name: str, revision: str | None) -> "Checkpoint":
    from huggingface_hub import hf_hub_download

    from evaluation.providers.checkpoints import pinned_checkpoint

    spec = LocalSpec(name="classifier", provider="local", model=name, revision=revision)
    checkpoint = pinned_checkpoint(spec, {})
    from_hub = not checkpoint.revision.startswith("sha256:")
    if from_hub and not any(checkpoint.folder.glob("*.safetensors")):
        # Older classifiers come only in this form, of which torch reads the tensors alone.
        hf_hub_download(name, "pytorch_model.bin", revision=checkpoint.revision)
    return checkpoint
