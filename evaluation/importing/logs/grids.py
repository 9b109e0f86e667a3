"""Runs as the rows of a table, so that they pass the same checks as any other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.conversations.cells import spelled
from evaluation.importing.logs.runs import Attempt, Run
from evaluation.tables.grid import Grid, cell_text
from evaluation.tables.layout import Layout
from evaluation.tables.problems import quoted

Row = dict[str, object]


class Case(NamedTuple):
    """A model's answers to one prompt in one run."""

    run: Run
    repeats: list[Attempt]


Rows = Callable[[Sequence[Case], list[str]], Iterator[Row]]


def grid_of_runs(runs: Sequence[Run], rows_of: Rows, layout: Layout, notes: list[str]) -> Grid:
    """Here `--week` and `--model` take the place of the log's own date and model."""
    models = sorted({attempt.model for run in runs for attempt in run.attempts})
    if "model" in layout.given and len(models) > 1:
        raise UserError(
            f"--model gives one name, and there are {len(models)} models here: "
            f"{', '.join(map(quoted, models[:10]))}. Leave it out."
        )
    tools = " and ".join(sorted({run.tool for run in runs}))
    notes.append(f"Read as {counted(len(runs), 'run')} of {tools}.")
    notes += [note for run in runs for note in run.notes]
    cases = _cases(runs, notes)
    if "week" in layout.given:
        _refuse_second_runs(cases)
    rows = list(rows_of(cases, notes))
    replaced = {"date" if name == "week" else name for name in layout.given}
    filled = {name for row in rows for name, cell in row.items() if cell != ""} | {"response"}
    header = [name for name in rows[0] if name in filled - replaced]
    records = ([cell_text(row[name]) for name in header] for row in rows)
    return Grid(header, enumerate(records, 1), "result", notes)


def response_rows(cases: Sequence[Case], notes: list[str]) -> Iterator[Row]:
    if repeated := sum(len(case.repeats) > 1 for case in cases):
        notes.append(
            f"A wave holds one answer of a model to a prompt, so of {counted(repeated, 'set')} of "
            "repeats the first was taken."
        )
    if any(attempt.scores for case in cases for attempt in case.repeats):
        notes.append("There are scores too. To bring them in, give the same to import_scores.")
    for case in cases:
        first = case.repeats[0]
        yield _place(case) | {
            "prompt": first.prompt.text,
            "messages": spelled(first.prompt.messages),
            "response": first.content,
            "tool_calls": spelled(first.tool_calls),
            "reference": first.prompt.reference,
        }


def score_rows(cases: Sequence[Case], notes: list[str]) -> Iterator[Row]:
    unread = [
        name for case in cases for a in case.repeats for name in a.scores if a.scores[name] is None
    ]
    if unread:
        notes.append(
            f"{counted(len(unread), 'score')} with no number, or whose grader failed, in "
            f"{', '.join(map(quoted, sorted(set(unread))[:10]))}: left out, and not counted as 0."
        )
    if repeated := sum(len(case.repeats) > 1 for case in cases):
        notes.append(f"Of {counted(repeated, 'set')} of repeats, the mean score was taken.")
    found = False
    for case in cases:
        values = defaultdict(list)
        for attempt in case.repeats:
            for measure, value in attempt.scores.items():
                if value is not None:
                    values[measure].append(value)
        for measure, own in values.items():
            found = True
            yield _place(case) | {"measure": measure, "value": f"{fmean(own):.15g}"}
    if not found:
        raise UserError(
            f"{cases[0].run.source} holds no score that is a number. Give the run assertions or a "
            "scorer, or bring in its answers with import_responses."
        )


def _place(case: Case) -> Row:
    first = case.repeats[0]
    return {
        "date": case.run.started.isoformat(),
        "model": first.model,
        "prompt_id": first.prompt.key,
        "domain": first.prompt.domain,
    }


def _cases(runs: Sequence[Run], notes: list[str]) -> list[Case]:
    cases: list[Case] = []
    errors: list[Attempt] = []
    for run in runs:
        repeats: dict[tuple[str, str], list[Attempt]] = defaultdict(list)
        for attempt in run.attempts:
            (errors if attempt.error else repeats[attempt.model, attempt.prompt.key]).append(
                attempt
            )
        cases += [Case(run, own) for own in repeats.values()]
    cause = f", the first with {quoted(errors[0].error, 120)}" if errors else ""
    failed = f"{counted(len(errors), 'call')} failed{cause}"
    if not cases:
        raise UserError(f"{runs[0].source} holds no answer: {failed}. Run {runs[0].tool} again.")
    if errors:
        notes.append(f"{failed}: left out, and counted neither as an empty answer nor as 0.")
    return cases


def _refuse_second_runs(cases: Sequence[Case]) -> None:
    first: dict[tuple[str, str], Run] = {}
    for run, (attempt, *_) in cases:
        if (other := first.setdefault((attempt.model, attempt.prompt.key), run)) is not run:
            raise UserError(
                f"{other.source} and {run.source} ask {quoted(attempt.model)} the same prompts, "
                "and --week would put both in one wave. Import each with a --week of its own."
            )
