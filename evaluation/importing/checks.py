"""The columns of a responses table that say, as a bank's do, what a right answer is."""

from collections.abc import Sequence
from copy import copy

from evaluation.common.text import counted
from evaluation.conversations.cells import spelled
from evaluation.conversations.messages import NO_TOOL
from evaluation.importing.outcome import Outcome
from evaluation.importing.response_row import ResponseRow
from evaluation.models import Prompt, Response, Study
from evaluation.studies.bank import check_expected
from evaluation.tables import Problems
from evaluation.tables.problems import quoted

FIELDS = ("expected_tool", "expected_arguments", *Prompt.CHECKS)


def store_checks(
    study: Study, answered: Sequence[tuple[int, ResponseRow]], problems: Problems, outcome: Outcome
) -> None:
    """After the prompts have their tools. A check holds for a prompt's answers in every wave."""
    if not any(getattr(row, field) for _, row in answered for field in FIELDS):
        return
    prompts = study.prompts.in_bulk()
    prompt_of = dict(Response.objects.filter(wave__study=study).values_list("pk", "prompt"))
    filled, passed_over = set(), []
    for pk, row in answered:
        prompt = prompts[prompt_of[pk]]
        try:
            news = _news(prompt, row)
            if news and study.design.models:
                passed_over.append(row.line)
            elif news:
                _fill(prompt, news)
                filled.add(prompt)
        except ValueError as error:
            problems.add(row.line, str(error))
    if not study.design.models and any(row.expected_tool for _, row in answered):
        for prompt in {prompts[prompt_of[pk]] for pk, _ in answered}:
            if prompt.tools and not prompt.expected_tool:  # as in a bank
                prompt.expected_tool = NO_TOOL
                filled.add(prompt)
    Prompt.objects.bulk_update(filled, FIELDS, batch_size=100)
    outcome.added["checked prompt"] = len(filled)
    if passed_over:
        outcome.notes.append(
            f"{counted(len(passed_over), 'row')} with a check or an expected tool that the bank "
            f"does not have, first on {problems.place(passed_over[0])}: the bank decides the "
            "scores. To use these, put them in the bank and run load_study."
        )


def _news(prompt: Prompt, row: ResponseRow) -> dict[str, object]:
    """What the row says, and the prompt does not."""
    said = copy(prompt)
    for field in FIELDS:
        setattr(said, field, getattr(row, field) or getattr(prompt, field))
    check_expected(said)
    return {f: getattr(said, f) for f in FIELDS if getattr(said, f) != getattr(prompt, f)}


def _fill(prompt: Prompt, news: dict[str, object]) -> None:
    for field, given in news.items():
        if held := getattr(prompt, field):
            raise ValueError(
                f"prompt {quoted(prompt.key)} already has the {field} {quoted(spelled(held))}, not "
                f"{quoted(spelled(given))}; make them agree, or give this one its own prompt_id"
            )
        setattr(prompt, field, given)
