"""What a run would ask and cost, found without calling or storing anything."""

from dataclasses import dataclass
from datetime import datetime
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from evaluation.design.model_specs import ModelSpec
from evaluation.grader.asking import grader_jobs
from evaluation.grader.planning import bridge_pool, grades_of, plan_grading
from evaluation.grader.prompt import instructions
from evaluation.judge.planning import expected_judge_calls, plan_judging
from evaluation.judge.prompt import SYSTEM, USER_TEMPLATE
from evaluation.models import Call, Judgment, Response, Study, Wave
from evaluation.running.costs import (
    USUAL_TEMPLATE_TOKENS,
    Tokens,
    cost_of,
    likely_input,
    likely_tokens,
    reported_tokens,
)
from evaluation.running.job import UNFINISHED
from evaluation.running.spending import wave_budget
from evaluation.waves.collecting import askable_prompts, missing_responses, response_job
from evaluation.waves.scheduling import following_week, plan_due_wave

RECENT_CALLS = 1000  # from which the length of a model's answers is taken


@dataclass(frozen=True)
class ModelEstimate:
    spec: ModelSpec
    calls: int
    likely: Tokens  # with answers as long as the model's recent ones; without any, as `full`
    full: Tokens  # with every answer at max_tokens
    extra_samples: int = 0
    is_judge: bool = False
    is_grader: bool = False


@dataclass(frozen=True)
class Estimate:
    week: int
    idle_reason: str  # why a run would ask nothing now; the estimate is then of a later wave
    models: tuple[ModelEstimate, ...]
    spent: int
    cap: int | None
    title: str  # such as "Week 6"

    @property
    def unpriced(self) -> list[str]:
        return [each.spec.name for each in self.models if cost_of(each.spec, each.full) is None]

    @property
    def likely_cost(self) -> int:
        return sum(cost_of(each.spec, each.likely) or 0 for each in self.models)

    @property
    def full_cost(self) -> int:
        return sum(cost_of(each.spec, each.full) or 0 for each in self.models)


@transaction.atomic
def estimate_run(study: Study, now: datetime, week: int | None = None) -> Estimate:
    """Plans the wave as a run would and rolls that back, so that the two cannot disagree."""
    due = plan_due_wave(study, now, week)
    wave, reason = due.wave, due.reason
    models = _estimates(wave, collecting=bool(due.deadline)) if wave else []
    if wave is None or not models:
        wave = plan_due_wave(study, now, following_week(study, now)).wave
        assert wave
        models = _estimates(wave, collecting=True)
    else:
        reason = ""
    budget = wave_budget(wave)
    estimate = Estimate(wave.number, reason, tuple(models), budget.spent(), budget.cap, wave.title)
    transaction.set_rollback(True)
    return estimate


def _estimates(wave: Wave, *, collecting: bool) -> list[ModelEstimate]:
    study = wave.study
    longest = study.design.generation.max_tokens
    lengths = {
        spec.name: _usual_output(
            Response.objects.filter(model__study=study, model__name=spec.name), longest
        )
        for spec in study.design.models
    }
    models = [_of_model(wave, s, lengths[s.name]) for s in study.design.models if collecting]
    judge = _of_judge(wave, fmean(lengths.values()), collecting=collecting)
    grader = _of_grader(wave, fmean(lengths.values()) if collecting else None)
    return [each for each in (*models, grader, judge) if each and each.calls]


@transaction.atomic
def estimate_grading(wave: Wave) -> Estimate:
    """Of `run_grader`, which spends from this wave's budget."""
    models, budget = tuple(filter(None, [_of_grader(wave, None)])), wave_budget(wave)
    estimate = Estimate(wave.number, "", models, budget.spent(), budget.cap, "Grading")
    transaction.set_rollback(True)
    return estimate


def _of_grader(wave: Wave, usual_answer: float | None) -> ModelEstimate | None:
    """With the length of a `usual_answer`, the wave's missing responses count too."""
    study = wave.study
    if not (spec := study.design.grader):
        return None
    plan_grading(study)
    (job,) = grader_jobs(wave)
    waiting = job.units.filter(status__in=UNFINISHED).iterator(chunk_size=500)
    known = [likely_input(job.request(grade)) for grade in waiting]
    frames = []  # of the calls whose answer is not known yet
    if usual_answer is not None:
        for response in missing_responses(wave).filter(sample=0).select_related("prompt"):
            prompt = response.prompt
            text = instructions(study, prompt.domain) + prompt.transcript.text + prompt.reference
            frames.append(likely_tokens(text) + USUAL_TEMPLATE_TOKENS)
        if frames and not wave.grades.exists():
            frames += [round(fmean(frames))] * min(spec.bridge_items, bridge_pool(wave).count())
    calls = len(known) + len(frames)

    def tokens(answer: float, reply: float) -> Tokens:
        return Tokens(round(sum(known) + sum(frames) + len(frames) * answer), round(calls * reply))

    likely = tokens(usual_answer or 0, _usual_output(grades_of(study), spec.max_tokens))
    full = tokens(study.design.generation.max_tokens, spec.max_tokens)
    return ModelEstimate(spec, calls, likely, full, is_grader=True)


def _of_model(wave: Wave, spec: ModelSpec, usual_output: float) -> ModelEstimate | None:
    if not (model := wave.study.study_models.filter(name=spec.name).first()):
        return None  # it joined after the wave was planned
    job = response_job(wave, model, spec)
    calls = extra = sent = longest = 0
    for unit in missing_responses(wave).filter(model=model).select_related("prompt").iterator():
        request = job.request(unit)
        calls += 1
        extra += unit.sample > 0
        sent += likely_input(request)
        longest += request.max_tokens
    likely = Tokens(sent, round(calls * usual_output))
    return ModelEstimate(spec, calls, likely, Tokens(sent, longest), extra)


def _of_judge(wave: Wave, usual_answer: float, *, collecting: bool) -> ModelEstimate | None:
    study = wave.study
    if not (spec := study.design.judge):
        return None
    if collecting:
        calls = expected_judge_calls(study, wave)
    else:  # no more responses will come, so the pairs are known
        plan_judging(wave)
        calls = wave.judgments.filter(judge__name=spec.name, status__in=UNFINISHED).count()
    frame = likely_tokens(SYSTEM + USER_TEMPLATE) + USUAL_TEMPLATE_TOKENS
    question = frame + fmean(likely_tokens(each.transcript.text) for each in askable_prompts(study))
    earlier = Judgment.objects.filter(judge__study=study, judge__name=spec.name)

    def tokens(answer: float, verdict: float) -> Tokens:
        return Tokens(round(calls * (question + 2 * answer)), round(calls * verdict))

    likely = tokens(usual_answer, _usual_output(earlier, spec.max_tokens))
    full = tokens(study.design.generation.max_tokens, spec.max_tokens)
    return ModelEstimate(spec, calls, likely, full, is_judge=True)


def _usual_output(calls: QuerySet[Any], max_tokens: int) -> float:
    usages = calls.filter(status=Call.Status.DONE).order_by("-pk").values_list("usage", flat=True)
    counts = [tokens.output for tokens in map(reported_tokens, usages[:RECENT_CALLS]) if tokens]
    return min(fmean(counts), max_tokens) if counts else max_tokens
