"""Which scores a prompt's responses get. A new score is one more entry in `Scorers.for_prompt`."""

from collections.abc import Callable
from functools import cache, cached_property

from evaluation.conversations.messages import NO_TOOL, tool_schemas
from evaluation.conversations.tool_calls import ToolCall, split_answer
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
from evaluation.scoring.text_checks import avoids_forbidden, has_required, matches_pattern
from evaluation.scoring.tool_use import no_tool, right_arguments, right_tool, valid_arguments

Scorer = Callable[[str], Score]
CallScorer = Callable[[list[ToolCall]], Score]

RULES_VERSION = 2  # raise it when a scorer changes, so that stored scores are computed again
PASS_AT_1 = "pass@1"
METRICS = ("token_f1", "final_number", "json_valid", "json_schema", PASS_AT_1)
# Unlike those, these are columns of an export only where a study has them. None is named as a
# column of the bank, since an export can be imported again.
CHECKS = (
    "short_answer",
    *("right_tool", "no_tool", "valid_arguments", "right_arguments"),
    *("has_required", "avoids_forbidden", "matches_pattern"),
)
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
        """Each takes an answer's whole text, and reads either what it says or what it calls."""
        of_content = self._by_reference(prompt) | _text_checks(prompt)
        return {name: _of_content(scorer) for name, scorer in of_content.items()} | {
            name: _of_calls(scorer) for name, scorer in self._by_tools(prompt).items()
        }

    def _by_tools(self, prompt: Prompt) -> dict[str, CallScorer]:
        tool, arguments = prompt.expected_tool, prompt.expected_arguments
        scorers: dict[str, CallScorer] = {}
        if tool == NO_TOOL:
            scorers["no_tool"] = no_tool
        elif tool:
            scorers["right_tool"] = lambda calls: right_tool(calls, tool)
        if schemas := tool_schemas(prompt.tools):
            check = self._schemas.check
            scorers["valid_arguments"] = lambda calls: valid_arguments(calls, schemas, check)
        if arguments:
            scorers["right_arguments"] = lambda calls: right_arguments(calls, tool, arguments)
        return scorers

    def _by_reference(self, prompt: Prompt) -> dict[str, Scorer]:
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
            scorers["short_answer"] = lambda text: short_answer(text, choices, prompt.question)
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


def _text_checks(prompt: Prompt) -> dict[str, Scorer]:
    scorers: dict[str, Scorer] = {}
    if prompt.must_contain:
        scorers["has_required"] = lambda text: has_required(text, prompt.must_contain)
    if prompt.must_not_contain:
        scorers["avoids_forbidden"] = lambda text: avoids_forbidden(text, prompt.must_not_contain)
    if prompt.pattern:
        scorers["matches_pattern"] = lambda text: matches_pattern(text, prompt.pattern)
    return scorers


def _of_content(scorer: Scorer) -> Scorer:
    return lambda text: scorer(split_answer(text).content)


def _of_calls(scorer: CallScorer) -> Scorer:
    return lambda text: scorer(split_answer(text).calls)


def _asks_for_json(prompt: Prompt) -> bool:
    named = prompt.domain == "constrained" and "json" in prompt.text.lower()
    return named or bool(prompt.schema.strip()) or is_json_structure(prompt.reference)
