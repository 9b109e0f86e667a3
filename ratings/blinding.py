"""All that a rater may see of a task. Nothing else sends a response to a rater.

The dataclasses are the allow-list: the API sends their fields, and its schema describes them.
"""

from dataclasses import dataclass

from evaluation.design.rubrics import rubric_for
from evaluation.design.schema import SAFETY_DOMAIN
from evaluation.masking import Masked, mask, model_names
from evaluation.models import Prompt, Response, Study, Wave
from ratings.models import Task

# The columns that blind() reads.
COLUMNS = (
    "public_id",
    "response__text",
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
    return BlindTask(id=str(task.public_id), **vars(blind_response(task.response, study)))


def blind_response(response: Response, study: Study) -> BlindResponse:
    """The same view without a task, for meetings and reviews. Give it a random id of your own."""
    # Imported here so that commands do not load Markdown, Pygments and LaTeX.
    from ratings.rendering.markdown import render

    prompt, names = response.prompt, model_names(study)
    text = _masked(response.text, prompt, names).text
    html = render(text, gives_away=lambda drawn: _masked(drawn, prompt, names).names_hidden)
    return BlindResponse(
        domain=prompt.domain,
        sensitive=prompt.domain.casefold() == SAFETY_DOMAIN,
        prompt=prompt.text,
        response=text,
        reference=prompt.reference,
        html=Formatted(render(prompt.text), html, render(prompt.reference)),
        criteria=[_criterion(study, prompt.domain, name) for name in study.design.rating.criteria],
    )


def count_masked(wave: Wave) -> int:
    """How many of a wave's responses have a name hidden from raters."""
    names = model_names(wave.study)
    responses = wave.responses.rateable().select_related("prompt")
    return sum(_masked(each.text, each.prompt, names).names_hidden > 0 for each in responses)


def _masked(text: str, prompt: Prompt, names: frozenset[str]) -> Masked:
    return mask(text, names, given=(prompt.text, prompt.reference))


def _criterion(study: Study, domain: str, name: str) -> Criterion:
    rubric = rubric_for(study.rubrics, domain, name, study.design.rating.scores)
    return Criterion(name, rubric.question, [Level(*level) for level in rubric.levels.items()])
