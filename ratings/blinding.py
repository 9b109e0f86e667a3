"""All that a rater may see of a task or a pair. Nothing else sends a response to a rater.

The dataclasses are the allow-list: the API sends their fields, and its schema describes them.
"""

from collections.abc import Callable
from dataclasses import dataclass

from evaluation.design.rubrics import rubric_for
from evaluation.design.schema import SAFETY_DOMAIN
from evaluation.masking import ShownPrompt, model_names
from evaluation.models import Prompt, Response, Study, Wave
from ratings.models import PairTask, Task
from ratings.rendering.transcript import answer_html, prompt_html

# The columns that blind() reads.
COLUMNS = (
    "public_id",
    "response__text",
    "response__prompt__domain",
    "response__prompt__text",
    "response__prompt__messages",
    "response__prompt__tools",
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
class Text:
    plain: str
    html: str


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


@dataclass(frozen=True)
class FormattedPair:
    """The four texts as safe HTML."""

    prompt: str
    left: str
    right: str
    reference: str


@dataclass(frozen=True)
class BlindPair:
    """Two answers to one prompt."""

    id: str
    domain: str
    sensitive: bool
    prompt: str
    left: str
    right: str
    reference: str
    html: FormattedPair


def blind_pair(task: PairTask, study: Study) -> BlindPair:
    pair, prompt = task.pair, task.pair.base.prompt
    sides = (pair.candidate, pair.base) if pair.candidate_left else (pair.base, pair.candidate)
    shown = ShownPrompt(prompt, study, model_names(study))
    asked, (left, right) = blind_prompt(shown), (blind_answer(side, shown) for side in sides)
    return BlindPair(
        id=str(task.public_id),
        domain=prompt.domain,
        sensitive=_is_sensitive(prompt),
        prompt=asked.plain,
        left=left.plain,
        right=right.plain,
        reference=prompt.reference,
        html=FormattedPair(asked.html, left.html, right.html, _markdown(prompt.reference)),
    )


def blind(task: Task, study: Study) -> BlindTask:
    return BlindTask(id=str(task.public_id), **vars(blind_response(task.response, study)))


def blind_response(response: Response, study: Study) -> BlindResponse:
    """The same view without a task, for meetings and reviews. Give it a random id of your own."""
    prompt = response.prompt
    shown = ShownPrompt(prompt, study, model_names(study))
    asked, answered = blind_prompt(shown), blind_answer(response, shown)
    return BlindResponse(
        domain=prompt.domain,
        sensitive=_is_sensitive(prompt),
        prompt=asked.plain,
        response=answered.plain,
        reference=prompt.reference,
        html=Formatted(asked.html, answered.html, _markdown(prompt.reference)),
        criteria=[_criterion(study, prompt.domain, name) for name in study.design.rating.criteria],
    )


def blind_prompt(shown: ShownPrompt) -> Text:
    return Text(shown.text, prompt_html(shown.transcript, _markdown))


def blind_answer(response: Response, shown: ShownPrompt) -> Text:
    def formatted(content: str) -> str:
        return _markdown(content, lambda drawn: shown.mask(drawn).names_hidden)

    text = shown.mask(response.text).text
    return Text(text, answer_html(text, formatted))


def count_masked(wave: Wave) -> int:
    """How many of a wave's responses have a name or a quoted system text hidden from raters."""
    names = model_names(wave.study)
    texts = list(wave.responses.rateable().values_list("prompt", "text"))
    asked = Prompt.objects.filter(pk__in=wave.responses.values("prompt"))
    shown = {prompt.pk: ShownPrompt(prompt, wave.study, names) for prompt in asked}
    return sum(shown[prompt].mask(text).names_hidden > 0 for prompt, text in texts)


def _is_sensitive(prompt: Prompt) -> bool:
    return prompt.domain.casefold() == SAFETY_DOMAIN


def _markdown(text: str, gives_away: Callable[[str], object] | None = None) -> str:
    # Imported here so that commands do not load Markdown, Pygments and LaTeX.
    from ratings.rendering.markdown import render

    return render(text, gives_away)


def _criterion(study: Study, domain: str, name: str) -> Criterion:
    rubric = rubric_for(study.rubrics, domain, name, study.design.rating.scores)
    return Criterion(name, rubric.question, [Level(*level) for level in rubric.levels.items()])
