"""Planning a round of probes, and making its calls through the runner."""

import hashlib
import json

from django.db import transaction

from evaluation.canary import probes
from evaluation.canary.answers import answers_of, have_probabilities
from evaluation.common.errors import UserError
from evaluation.common.progress import Progress
from evaluation.common.seeds import derive_seed
from evaluation.design.model_specs import ModelSpec
from evaluation.models import CanaryCall, CanaryRun, Study, StudyModel
from evaluation.providers import Request
from evaluation.providers.remedies import most_logprobs
from evaluation.running.job import Job
from evaluation.running.runner import run_jobs
from evaluation.running.spending import canary_budget

# These decide when a call is made and what it costs. Any other key may change the answer.
_NOT_HOW_IT_IS_ASKED = {
    "api_key_env", "concurrency", "timeout_seconds", "max_attempts", "requests_per_minute",
    "tokens_per_minute", "input_price", "output_price",
}  # fmt: skip


def probed_models(study: Study) -> tuple[ModelSpec, ...]:
    if not study.design.models:
        raise UserError(
            f"The study {study.name!r} has no models to call. "
            "Give it [[models]] in a study file, and run load_study on that."
        )
    return study.design.models


def ask_models(study: Study, progress: Progress) -> dict[CanaryRun, str]:
    """A new run of each model, with why it was stopped, if it was."""
    specs = {_plan_run(study, spec): spec for spec in probed_models(study)}
    problems: dict[str, str] = {}
    waiting = list(specs)
    while waiting:
        problems |= dict.fromkeys((run.model for run in waiting), "")
        problems |= run_jobs([_job(run, specs[run]) for run in waiting], progress)
        waiting = [run for run in waiting if _plan_more(run, specs[run], problems[run.model])]
    return {run: problems[run.model] for run in specs}


def setup_of(spec: ModelSpec) -> str:
    asked = spec.model_dump(mode="json", exclude=_NOT_HOW_IT_IS_ASKED, exclude_defaults=True)
    parts = [asked, probes.PROBES, probes.TEMPERATURE]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def first_repeats(spec: ModelSpec) -> int:
    """A local model gives the same probabilities every time."""
    return probes.LOCAL_REPEATS if spec.provider == "local" else probes.PROBABILITY_REPEATS


def latest_run(study: Study, model: str) -> CanaryRun | None:
    return study.canary_runs.filter(model=model).order_by("number").last()


def probe_request(probe: int, seed: int = 0, top_logprobs: int = 0) -> Request:
    return Request(probes.PROBES[probe], probes.TEMPERATURE, 1, 1, seed, top_logprobs=top_logprobs)


@transaction.atomic
def _plan_run(study: Study, spec: ModelSpec) -> CanaryRun:
    last, setup = latest_run(study, spec.name), setup_of(spec)
    run = study.canary_runs.create(
        model=spec.name,
        number=last.number + 1 if last else 1,
        setup=setup,
        top_logprobs=last.top_logprobs if last and last.setup == setup else probes.TOP_LOGPROBS,
    )
    _plan_calls(run, range(first_repeats(spec) * len(probes.PROBES)))
    return run


def _plan_calls(run: CanaryRun, positions: range) -> None:
    CanaryCall.objects.bulk_create(
        CanaryCall(run=run, probe=position % len(probes.PROBES), position=position)
        for position in positions
    )


def _plan_more(run: CanaryRun, spec: ModelSpec, problem: str) -> bool:
    """Whether the first calls showed that the run must go on, and how."""
    if 0 < (most := most_logprobs(problem)) < run.top_logprobs:
        run.top_logprobs = most
        run.save(update_fields=["top_logprobs"])
        return True
    answers, planned = answers_of(run), run.calls.count()
    if problem or spec.provider == "local" or 2 * len(answers) < planned:
        return False
    positions = range(planned, probes.TOKEN_REPEATS * len(probes.PROBES))
    if have_probabilities(answers) or not positions:
        return False
    _plan_calls(run, positions)
    return True


def _job(run: CanaryRun, spec: ModelSpec) -> Job:
    study = run.study
    model, _ = study.study_models.get_or_create(name=spec.name)

    def request_for(call: CanaryCall) -> Request:
        # A seed of its own, or a service that honours seeds would give one sample many times.
        seed = derive_seed(study.design.seed, "canary", run.number, call.position)
        return probe_request(call.probe, seed, run.top_logprobs)

    calls = run.calls.all()
    if answers_of(run):  # what failed beside them has had its attempts
        calls = calls.filter(status=CanaryCall.Status.PENDING)
    return Job(
        spec=spec,
        units=calls,
        request_for=request_for,
        pinned=model.pinned,
        save_pins=lambda pins: StudyModel.objects.filter(pk=model.pk).update(pinned=pins),
        budget=canary_budget(study, run.started_at.date()),
        neighbours=study.design.called_models,
    )
