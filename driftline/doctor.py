"""Checking that this machine can run its studies and audits. Only an application is asked."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from threading import Event
from typing import Literal

from django.conf import settings
from django.db import Error, connection

from evaluation.common import extras
from evaluation.common.errors import UserError
from evaluation.design.application_specs import HttpSpec, PythonSpec
from evaluation.design.model_specs import LocalSpec, ModelSpec, OpenAISpec
from evaluation.models import Audit, Prompt, Study
from evaluation.providers import (
    Failure,
    ModelUnavailable,
    Request,
    open_provider,
    require_local_libraries,
)
from evaluation.providers.keys import Keys
from evaluation.scoring.sandbox import sandbox_problem
from evaluation.storage.versions import prepare_database

LEAST_FREE_GB = 1
TRIAL = Request("Hello.", temperature=0, top_p=1, max_tokens=64, seed=0)
TRIAL_SECONDS = 60


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "note", "fix"]
    text: str


def examine() -> Iterator[Finding]:
    yield _disk()
    yield (database := _database())
    usable = database.state != "fix"
    for subject, spec in _models() if usable else ():
        if spec.provider == "local" and extras.IN_CHECKOUT and extras.missing("local"):
            yield Finding(subject, "note", "Its first run installs the `local` extra.")
            continue
        try:
            yield Finding(subject, "ok", _tried(spec))
        except ModelUnavailable as error:
            yield Finding(subject, "fix", str(error))
    yield _gpu()
    if problem := sandbox_problem():
        needed = usable and Prompt.objects.exclude(tests="").exists()
        yield Finding("Sandbox", "fix" if needed else "note", problem)
    else:
        yield Finding("Sandbox", "ok", "It passed its self-test.")


def _disk() -> Finding:
    free = shutil.disk_usage(settings.DATA_FOLDER).free / 10**9
    text = f"{settings.DATA_FOLDER} has {free:,.1f} GB free."
    if free < LEAST_FREE_GB:
        return Finding("Data folder", "fix", f"{text} Make room.")
    return Finding("Data folder", "ok", text)


def _database() -> Finding:
    try:
        prepare_database()
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                if (verdict := cursor.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise Error(verdict)
    except UserError as error:
        return Finding("Database", "fix", str(error))
    except Error as error:
        remedy = {
            "sqlite": "Restore your last backup into a new DRIFTLINE_HOME.",
            "postgresql": "Check DATABASE_URL, and that PostgreSQL runs.",
        }[connection.vendor]
        return Finding("Database", "fix", f"{' '.join(str(error).split())}. {remedy}")
    return Finding("Database", "ok", f"{connection.display_name} is up to date.")


def _models() -> Iterator[tuple[str, ModelSpec]]:
    for study in Study.objects.order_by("pk"):
        yield from ((f"{study.name}: {spec.name}", spec) for spec in study.design.called_models)
    for audit in Audit.objects.order_by("pk"):
        specs = audit.design.checkpoints if audit.settings else ()
        yield from ((f"{audit.name}: {spec.name}", spec) for spec in specs)


def _tried(spec: ModelSpec) -> str:
    if spec.provider == "openai":
        return _service(spec)
    return _local(spec) if spec.provider == "local" else _application(spec)


def _application(spec: HttpSpec | PythonSpec) -> str:
    """Asks once, since nothing else shows that an answer can be read."""
    seconds = min(spec.timeout_seconds, TRIAL_SECONDS)
    once = spec.model_copy(update={"max_attempts": 1, "timeout_seconds": seconds})
    with closing(open_provider(once, {})) as provider:
        (outcome,) = provider.complete([TRIAL.with_system(spec.system)], Event())
    if isinstance(outcome, Failure):
        remedy = f" Check the application, and {spec.ADDRESS_KEY}." if outcome.transient else ""
        raise ModelUnavailable(f"{outcome.error.rstrip('.')}.{remedy}")
    return f"Asked {TRIAL.prompt!r}, it answered {outcome.text[:60]!r}."


def _service(spec: OpenAISpec) -> str:
    """Lists the service's models, which costs nothing."""
    import httpx2

    try:
        with httpx2.Client(
            base_url=spec.base_url, headers=Keys(spec).headers, params=spec.extra_query, timeout=10
        ) as client:
            status = client.get("models").status_code
            # A key may be good for chat alone. A call with no messages tells, and asks nothing.
            refused = status == 401 and (
                client.post("chat/completions", json={"model": spec.model}).status_code == 401
            )
    except httpx2.HTTPError as error:
        raise ModelUnavailable(
            f"{spec.base_url} does not answer ({type(error).__name__}). Check base_url, and that "
            "the service runs."
        ) from None
    if refused:
        variables = " and ".join(spec.variables) or "api_key_env"
        raise ModelUnavailable(f"{spec.base_url} refuses the key. Check {variables}.")
    if status != 200:
        return f"The service answers. It lists no models (HTTP {status}), so the key is untested."
    return "The service answers, and lists its models."


def _local(spec: LocalSpec) -> str:
    require_local_libraries()
    from evaluation.providers.checkpoints import whereabouts

    return whereabouts(spec)


def _gpu() -> Finding:
    if extras.missing("local", "torch"):
        return Finding("GPU", "note", "Local models need the `local` extra, which has torch.")
    import torch

    if not torch.cuda.is_available():
        why = "Check the driver" if torch.version.cuda else "Install a CUDA build of torch"
        return Finding("GPU", "note", f"None found, so local models use the CPU. {why} to use one.")
    card = torch.cuda.get_device_properties(0)
    return Finding("GPU", "ok", f"{card.name}, with {card.total_memory / 2**30:.0f} GB.")
