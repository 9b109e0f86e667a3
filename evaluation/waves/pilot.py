"""Planning a pilot: a small set of responses on which raters calibrate."""

from collections import Counter
from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import Max

from evaluation.common.seeds import derive_seed
from evaluation.models import Prompt, Response, Study, StudyModel, Wave
from evaluation.waves.collecting import askable_prompts, missing_responses, plan_wave

Unit = tuple[StudyModel, Prompt]


def next_pilot(study: Study) -> Wave:
    """An unsaved pilot wave under the next number."""
    pilots = study.waves.filter(kind=Wave.Kind.PILOT)
    last = pilots.aggregate(last=Max("number", default=0))["last"]
    return Wave(study=study, kind=Wave.Kind.PILOT, number=last + 1)


@transaction.atomic
def plan_pilot(wave: Wave) -> None:
    """Save the wave, and plan the calls that it still needs for `calibration_items` responses.

    Any response will do to calibrate on, so a call that failed gives way to another.
    """
    study = wave.study
    prompts = askable_prompts(study)
    plan_wave(wave, [])
    failed = wave.responses.filter(status=Response.Status.FAILED)
    refused = set(failed.values_list("prompt", flat=True))
    missing_responses(wave).delete()
    models = study.study_models.filter(name__in=[spec.name for spec in study.design.models])
    units = sorted(
        ((model, prompt) for model in models for prompt in prompts),
        key=lambda unit: derive_seed(wave.seed, "order", unit[0].name, unit[1].key),
    )
    first = wave.responses.aggregate(last=Max("position", default=-1))["last"] + 1
    Response.objects.bulk_create(
        Response(wave=wave, model=model, prompt=prompt, position=position)
        for position, (model, prompt) in enumerate(_spread(wave, units, refused), first)
    )


def _spread(wave: Wave, units: Sequence[Unit], refused: set[int]) -> Iterator[Unit]:
    """The units that fill the wave: unseen ones first, evenly over domains and over models."""
    pilots = Response.objects.filter(wave__study=wave.study, wave__kind=Wave.Kind.PILOT)
    asked = list(pilots.select_related("model", "prompt"))
    by_unit = Counter((response.model, response.prompt) for response in asked)
    by_prompt = Counter(response.prompt for response in asked)
    held = [(response.model, response.prompt) for response in asked if response.wave_id == wave.pk]
    by_model = Counter(model for model, _ in held)
    by_domain = Counter(prompt.domain for _, prompt in held)

    def wear(unit: Unit) -> tuple[int, ...]:
        model, prompt = unit
        evenness = by_domain[prompt.domain], by_model[model], by_prompt[prompt]
        return prompt.pk in refused, by_unit[unit], *evenness

    left = [unit for unit in units if unit not in held]
    for _ in range(min(len(left), wave.study.design.rating.calibration_items - len(held))):
        model, prompt = unit = min(left, key=wear)
        left.remove(unit)
        by_model[model] += 1
        by_domain[prompt.domain] += 1
        by_prompt[prompt] += 1
        yield unit
