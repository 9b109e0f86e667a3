"""All that a rater may see of a task. Nothing else sends a response to a rater.

The dataclasses are the allow-list: the API sends their fields, and its schema describes them.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from django.db.models import Max

from evaluation.design.rubrics import rubric_for
from evaluation.design.schema import SAFETY_DOMAIN
from evaluation.masking import Masked, mask, model_names
from evaluation.models import Response, Study, Wave
from ratings.models import Task

# The columns that blind() reads.
COLUMNS = (
    "public_id",
    "wave__rating_opened_at",
    "response__text",
    "response__requested_model",
    "response__returned_model",
    "response__prompt__domain",
    "response__prompt__text",
    "response__prompt__reference",
)


@dataclass(frozen=True)
class Level:
    score: int
    description: str


@dataclass(frozen=True)
class Criterion:
    name: str
    question: str
    levels: list[Level]


@dataclass(frozen=True)
class Formatted:
    """The three texts as safe HTML."""

    prompt: str
    response: str
    reference: str


@dataclass(frozen=True)
class BlindResponse:
    """A response with its prompt and rubric."""

    domain: str
    sensitive: bool  # warn before showing it
    prompt: str
    response: str
    reference: str
    html: Formatted
    criteria: list[Criterion]


@dataclass(frozen=True)
class BlindTask(BlindResponse):
    """A response to score."""

    id: str


def blind(task: Task, study: Study) -> BlindTask:
    seen = _blind(task.response, study, _names(study, task.wave.rating_opened_at))
    return BlindTask(id=str(task.public_id), **vars(seen))


def blind_response(response: Response, study: Study) -> BlindResponse:
    """The same view without a task, for meetings and reviews. Give it a random id of your own."""
    # As of the latest opening, since an old response can name a model that joined later.
    latest = study.waves.aggregate(opened=Max("rating_opened_at"))["opened"]
    return _blind(response, study, _names(study, latest) if latest else model_names(study))


def _blind(response: Response, study: Study, names: frozenset[str]) -> BlindResponse:
    # Imported here so that commands do not load Markdown, Pygments and LaTeX.
    from ratings.rendering.markdown import render

    prompt = response.prompt
    text = _masked(response, names).text
    return BlindResponse(
        domain=prompt.domain,
        sensitive=prompt.domain.casefold() == SAFETY_DOMAIN,
        prompt=prompt.text,
        response=text,
        reference=prompt.reference,
        html=Formatted(render(prompt.text), render(text), render(prompt.reference)),
        criteria=[_criterion(study, prompt.domain, name) for name in study.design.rating.criteria],
    )


def count_masked(wave: Wave) -> int:
    """How many of a wave's responses have a name hidden from raters."""
    names = model_names(wave.study)
    return sum(_masked(response, names).names_hidden > 0 for response in wave.responses.rateable())


def _masked(response: Response, names: frozenset[str]) -> Masked:
    return mask(response.text, names | {response.requested_model, response.returned_model})


@lru_cache(maxsize=64)
def _names(study: Study, _opened_at: datetime | None) -> frozenset[str]:
    """Reading the names scans the study's responses, so it is done once for each opened wave."""
    return model_names(study)


def _criterion(study: Study, domain: str, name: str) -> Criterion:
    rubric = rubric_for(study.rubrics, domain, name, study.design.rating.scores)
    return Criterion(name, rubric.question, [Level(*level) for level in rubric.levels.items()])
