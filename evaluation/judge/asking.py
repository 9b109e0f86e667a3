"""Putting planned pairs to the judge, and reading its replies."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from evaluation.common.seeds import derive_seed
from evaluation.judge.probabilities import verdict_probabilities
from evaluation.judge.prompt import SYSTEM, USER_TEMPLATE
from evaluation.judge.verdicts import find_verdict
from evaluation.masking import ShownPrompt, model_names
from evaluation.models import Judge, Judgment, Prompt, Response, Study, Wave
from evaluation.providers import Request
from evaluation.running.job import Job
from evaluation.running.spending import wave_budget


def message_for(response_a: int, response_b: int, names: Iterable[str]) -> str:
    """The judge sees what raters see: no reasoning, and no name of a model."""
    stored = Response.objects.filter(pk__in=(response_a, response_b))
    texts = dict(stored.values_list("pk", "text"))
    prompt = Prompt.objects.select_related("study").get(responses=response_a)
    shown = ShownPrompt(prompt, prompt.study, names)
    a, b = (shown.mask(texts[pk]).text for pk in (response_a, response_b))
    return USER_TEMPLATE.format(prompt=shown.text, a=a, b=b)


def judge_jobs(wave: Wave) -> list[Job]:
    """The work that `plan_judging` laid out, for `run_jobs`. Follow it with `read_replies`."""
    study, spec = wave.study, wave.study.design.judge
    judge = spec and study.judges.filter(name=spec.name, imported=False).first()
    if not spec or not judge:
        return []
    names = model_names(study)
    fixed = {(pair.response_a_id, pair.response_b_id): pair for pair in study.fixed_pairs.all()}

    def request_for(judgment: Judgment) -> Request:
        pair = judgment.response_a_id, judgment.response_b_id
        message = fixed[pair].message if pair in fixed else message_for(*pair, names)
        return Request(
            system=SYSTEM,
            prompt=message,
            temperature=spec.temperature,
            top_p=1,
            max_tokens=spec.max_tokens,
            top_logprobs=spec.top_logprobs,
            # Not from the week: a fixed pair must be the same request every time.
            seed=derive_seed(study.design.seed, "judge", message),
        )

    job = Job(
        spec=spec,
        units=wave.judgments.filter(judge=judge),
        request_for=request_for,
        pinned=judge.pinned,
        save_pins=lambda pins: Judge.objects.filter(pk=judge.pk).update(pinned=pins),
        budget=wave_budget(wave),
        neighbours=study.design.called_models,
    )
    return [job]


def unread_replies(study: Study) -> QuerySet[Judgment]:
    """Those of a run that is under way, or was killed."""
    return Judgment.objects.filter(judge__study=study, status=Judgment.Status.DONE, verdict=None)


def reading_of(judgment: Judgment) -> dict[str, Any]:
    """The verdict and probabilities in a stored reply, as fields of the judgment."""
    found = find_verdict(judgment.text, cut_off=judgment.finish_reason == "length")
    if found is None:
        return {"verdict": ""}
    probabilities = verdict_probabilities(judgment.text, found, judgment.logprobs)
    return {"verdict": found.verdict.value, **probabilities}


def read_replies(study: Study) -> None:
    """Store each new reply's reading, once, so that a later parser changes no published result."""
    unread = unread_replies(study).only("text", "finish_reason", "logprobs")
    while some := list(unread[:100]):
        readings = {judgment.pk: reading_of(judgment) for judgment in some}
        with transaction.atomic():
            for pk, reading in readings.items():
                Judgment.objects.filter(pk=pk).update(**reading)
