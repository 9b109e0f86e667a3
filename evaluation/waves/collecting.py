"""Planning a wave's calls, and the jobs that make them."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from django.db import transaction
from django.db.models import QuerySet

from evaluation.common.errors import UserError
from evaluation.common.seeds import derive_seed
from evaluation.design.model_specs import ModelSpec
from evaluation.models import Prompt, Response, Study, StudyModel, Wave
from evaluation.providers import Request
from evaluation.running.job import UNFINISHED, Job
from evaluation.running.spending import wave_budget
from evaluation.scoring import samples_for, temperature_for
from evaluation.storage.inserting import insert_rows

_LIBRARIES = {
    "openai": ("httpx2",),
    "http": ("httpx2", "jmespath"),
    "python": (),
    "local": ("torch", "transformers", "tokenizers", "accelerate", "bitsandbytes"),
}


def askable_prompts(study: Study) -> list[Prompt]:
    """The prompts that a wave sends. Raises where the study has nothing to ask, or no one."""
    prompts = list(study.prompts.filter(retired=False).exclude(text=""))
    if not prompts or not study.design.models:
        raise UserError(
            f"The study {study.name!r} has no {'models to call' if prompts else 'prompts'}. "
            "Give it a prompt bank and [[models]] in a study file, and run load_study on that."
        )
    return prompts


@transaction.atomic
def plan_wave(wave: Wave, prompts: Sequence[Prompt]) -> None:
    """Save the wave with a pending response per model and prompt, in an order of its own."""
    study = wave.study
    wave.seed = derive_seed(study.design.seed, wave.kind, wave.number)
    wave.environment = environment_of(study.design.models)
    wave.save()
    models = [study.study_models.get_or_create(name=spec.name)[0] for spec in study.design.models]
    units = sorted(
        (
            (model, prompt, sample)
            for model in models
            for prompt in prompts
            for sample in range(samples_for(study.design, prompt))
        ),
        # Extra samples last, so that a run which is cut short has what the raters need.
        key=lambda unit: (unit[2], derive_seed(wave.seed, "order", unit[0].name, unit[1].key)),
    )
    rows = ((model.pk, prompt.pk, sample, at) for at, (model, prompt, sample) in enumerate(units))
    insert_rows(Response, ("model", "prompt", "sample", "position"), rows, wave=wave)


def missing_responses(wave: Wave) -> QuerySet[Response]:
    return wave.responses.filter(status__in=UNFINISHED)


def dropped_models(wave: Wave) -> dict[str, str]:
    """By name, the remedy for each model that lacks responses and cannot be asked any more."""
    called = [spec.name for spec in wave.study.design.models]
    lacking = missing_responses(wave).exclude(model__name__in=called)
    problem = "It is no longer in the study file. Put it back to finish it."
    return dict.fromkeys(lacking.values_list("model__name", flat=True), problem)


def response_jobs(wave: Wave) -> list[Job]:
    """For each model of the study file that lacks a response."""
    specs = {spec.name: spec for spec in wave.study.design.models}
    waiting = wave.study.study_models.filter(
        name__in=specs, pk__in=missing_responses(wave).values("model")
    )
    return [response_job(wave, model, specs[model.name]) for model in waiting.order_by("pk")]


def response_job(wave: Wave, model: StudyModel, spec: ModelSpec) -> Job:
    generation = wave.study.design.generation

    def request_for(response: Response) -> Request:
        return Request(
            prompt=response.prompt.question,
            history=response.prompt.messages,
            tools=response.prompt.tools,
            temperature=temperature_for(wave.study.design, response),
            top_p=generation.top_p,
            max_tokens=generation.max_tokens,
            seed=derive_seed(wave.seed, "call", response.prompt.key, response.sample),
        )

    return Job(
        spec=spec,
        units=wave.responses.filter(model=model).select_related("prompt"),
        request_for=request_for,
        pinned=model.pinned,
        save_pins=lambda pins: StudyModel.objects.filter(pk=model.pk).update(pinned=pins),
        budget=wave_budget(wave),
        neighbours=wave.study.design.called_models,
    )


def environment_of(specs: Sequence[ModelSpec]) -> dict[str, str]:
    versions = {"python": platform.python_version(), "platform": platform.platform()}
    for library in ["driftline", *(name for spec in specs for name in _LIBRARIES[spec.provider])]:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions
