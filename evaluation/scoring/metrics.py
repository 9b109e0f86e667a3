"""Which scores a prompt's responses get. A new score is one more entry in `Scorers.for_prompt`."""

from collections.abc import Callable
from functools import cache, cached_property

from evaluation.design.scoring_spec import Scoring
from evaluation.models import Prompt
from evaluation.scoring.choices import choices_for
from evaluation.scoring.code_blocks import program_in
from evaluation.scoring.final_number import final_number, is_worked_solution, reference_number
from evaluation.scoring.json_text import is_json_structure, json_valid, unfenced
from evaluation.scoring.overlap import token_f1
from evaluation.scoring.sandbox import run_tests, sandbox_problem
from evaluation.scoring.schemas import SchemaChecker
from evaluation.scoring.score import Score
from evaluation.scoring.short_answer import short_answer

Scorer = Callable[[str], Score]

RULES_VERSION = 2  # raise it when a scorer changes, so that stored scores are computed again
PASS_AT_1 = "pass@1"
METRICS = ("token_f1", "final_number", "json_valid", "json_schema", PASS_AT_1, "short_answer")
# In these standard domains a reference guides the raters, and is no wording to match.
_NO_OVERLAP = {"reasoning", "summarization", "constrained", "code", "safety"}


class Scorers:
    """The scorers of one run, which share a self-test of the sandbox and a schema checker."""

    def __init__(self, settings: Scoring) -> None:
        self._settings = settings
        self._schemas = SchemaChecker()

    def close(self) -> None:
        self._schemas.close()

    def for_prompt(self, prompt: Prompt) -> dict[str, Scorer]:
        reference = prompt.reference
        if prompt.tests.strip():
            return {PASS_AT_1: self._code_scorer(prompt.tests)}
        scorers: dict[str, Scorer] = {}
        if _asks_for_json(prompt):
            scorers["json_valid"] = lambda text: json_valid(self._document(text))
            if prompt.schema.strip():
                scorers["json_schema"] = lambda text: self._fits(text, prompt.schema)
            return scorers
        worked = is_worked_solution(reference)
        if (worked or prompt.domain != "factual_qa") and (number := reference_number(reference)):
            scorers["final_number"] = lambda text: final_number(text, number, prompt.text)
        elif choices := choices_for(prompt.text, reference):
            scorers["short_answer"] = lambda text: short_answer(text, choices, prompt.text)
        if reference.strip() and (
            prompt.domain == "factual_qa" or not (worked or prompt.domain in _NO_OVERLAP)
        ):
            scorers["token_f1"] = lambda text: Score(token_f1(text, reference))
        return scorers

    def _document(self, text: str) -> str:
        return unfenced(text) if self._settings.allow_json_fence else text

    def _fits(self, text: str, schema: str) -> Score:
        document = self._document(text)
        valid = json_valid(document)
        return self._schemas.check(document, schema) if valid.value else valid

    @cached_property
    def _sandbox_problem(self) -> str:
        return sandbox_problem()

    def _code_scorer(self, tests: str) -> Scorer:
        settings = self._settings

        @cache
        def run(code: str) -> Score:
            return run_tests(
                code, tests, seconds=settings.code_seconds, memory_mb=settings.code_memory_mb
            )

        def score(text: str) -> Score:
            if self._sandbox_problem:
                return Score(None, self._sandbox_problem)
            if (without_code := run("")).value is None:
                return without_code
            if without_code.value:
                return Score(None, "The tests pass without any code. Make them call the solution.")
            return run(program_in(text, tests))

        return score


def _asks_for_json(prompt: Prompt) -> bool:
    named = prompt.domain == "constrained" and "json" in prompt.text.lower()
    return named or bool(prompt.schema.strip()) or is_json_structure(prompt.reference)
