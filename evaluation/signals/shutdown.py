"""Asking each service whether it has announced a model's end."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import date
from typing import TYPE_CHECKING

from evaluation.common.errors import UserError
from evaluation.models import Response, ShutdownNotice, Wave

if TYPE_CHECKING:
    from evaluation.design.model_specs import OpenAISpec


def look_up_shutdowns(wave: Wave) -> None:
    """Ask about each model that answered in the wave. It is free, and a failure is no error."""
    answered = Response.objects.filter(wave=wave).rateable()
    models = dict(answered.values_list("model__name", "model").distinct())
    specs = [s for s in wave.study.design.models if s.provider == "openai" and s.name in models]
    with ThreadPoolExecutor() as threads:
        replies = {spec.name: threads.submit(_shutdown_date, spec) for spec in specs}
    for name, reply in replies.items():
        with suppress(LookupError, UserError):
            found = {"date": reply.result()}
            ShutdownNotice.objects.update_or_create(found, wave=wave, model_id=models[name])


def _shutdown_date(spec: "OpenAISpec") -> date | None:
    from evaluation.providers.service import ServiceProvider

    with closing(ServiceProvider(spec)) as provider:
        return provider.shutdown_date()
