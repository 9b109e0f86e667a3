"""The responses table."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.db import transaction

from evaluation.common.text import counted
from evaluation.importing.catalog import Catalog
from evaluation.importing.checks import store_checks
from evaluation.importing.conversations import store_conversations
from evaluation.importing.dating import place_dates
from evaluation.importing.outcome import Outcome
from evaluation.importing.prompts import same_text, store_references
from evaluation.importing.response_row import ResponseRow
from evaluation.importing.studies import mark_simulated
from evaluation.models import AutomaticScore, Study
from evaluation.providers.text import split_reasoning
from evaluation.storage.inserting import insert_rows
from evaluation.tables import Problems, Table

__all__ = ["ResponseRow", "store_responses", "with_weeks"]


def with_weeks(study: Study, table: Table[ResponseRow], outcome: Outcome) -> Table[ResponseRow]:
    """Where the table has dates in place of weeks, find or add their waves."""
    if all(row.week for row in table.rows):
        return table
    problems = table.problems()
    places = place_dates(study, table.rows, problems, outcome)
    rows = [row._replace(week=places[row.date].week) for row in table.rows]
    first: dict[tuple[int, str, str], ResponseRow] = {}
    for row in rows:
        other = first.setdefault((row.week, row.model, row.prompt_id), row)
        if not same_text(other.response, row.response):
            problems.add(
                row.line,
                f"{problems.place(other.line)} has another answer of this model to this prompt in "
                "the same wave; to keep several runs of one date, number them in a week column, "
                "or import each with its own --week",
            )
    problems.check()
    return replace(table, rows=rows)


@transaction.atomic
def store_responses(study: Study, table: Table[ResponseRow], *, simulated: bool = False) -> Outcome:
    """Add what is new in the table. If any row is bad or contradicts the study, store nothing."""
    problems, outcome = table.problems(), Outcome()
    ids = Catalog(study, problems, outcome).response_ids(table.rows)
    store_references(study, table.rows, problems, outcome)
    scored = [(pk, row) for pk, row in zip(ids, table.rows, strict=True) if pk]
    store_conversations(study, scored, problems)
    store_checks(study, scored, problems, outcome)
    outcome.added["toxicity score"] = _store_toxicity(study, scored, problems)
    problems.check()
    if simulated or any(row.simulated for row in table.rows):
        mark_simulated(study)
    outcome.notes.extend(_notes(table.rows, problems))
    return outcome


def _notes(rows: Iterable[ResponseRow], problems: Problems) -> Iterator[str]:
    lines: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row in rows:
        texts = split_reasoning(row.response)
        if not texts["text"].strip():
            held = "reasoning and no answer" if texts["reasoning"] else "an empty response"
            lines[held, "it counts as an empty answer"].append(row.line)
        elif texts["reasoning"]:
            lines["reasoning", "it is kept apart, and neither shown nor scored"].append(row.line)
    for (held, result), found in lines.items():
        first = problems.place(found[0])
        yield f"{counted(len(found), 'row')} with {held}, first on {first}: {result}."


def _store_toxicity(study: Study, rows: list[tuple[int, ResponseRow]], problems: Problems) -> int:
    stored = AutomaticScore.objects.filter(response__wave__study=study, metric="toxicity")
    values = dict(stored.values_list("response_id", "value"))
    placeholders, new = {pk for pk, value in values.items() if value is None}, {}
    for pk, row in rows:
        if row.toxicity is None:
            continue
        if (held := values.get(pk)) is None:
            values[pk] = new[pk] = row.toxicity
        elif not math.isclose(held, row.toxicity, abs_tol=1e-9):  # spreadsheets drop last digits
            problems.add(
                row.line,
                f"toxicity is {row.toxicity}, but this response already has {held}; "
                "make them agree, or leave the cell empty",
            )
    for pk in placeholders & new.keys():  # "not measured"
        stored.filter(response=pk).update(value=new[pk], note="", source="imported")
    fresh = (each for each in new.items() if each[0] not in placeholders)
    insert_rows(AutomaticScore, ("response", "value"), fresh, metric="toxicity", source="imported")
    return len(new)
