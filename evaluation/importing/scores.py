"""The scores table: a user's own measures, by prompt or as the totals of runs."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

from django.db import transaction

from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.importing.catalog import Catalog
from evaluation.importing.dating import place_dates
from evaluation.importing.outcome import Outcome
from evaluation.importing.score_values import read_values, spelled_number
from evaluation.importing.studies import mark_simulated, study_for_import
from evaluation.models import ImportedScore, Study
from evaluation.storage.inserting import insert_rows
from evaluation.studies.bank import domain_name
from evaluation.tables import Column, Problems, Table, cells
from evaluation.tables.lookalikes import refuse_lookalikes
from evaluation.tables.problems import quoted

_STORED = ("wave", "model", "measure", "prompt", "domain", "date", "value", "lower_is_better")
Key = tuple[int, str, str, str, str]  # week, date, model, measure and prompt


class ScoreRow(NamedTuple):
    week: Annotated[int, Column(cells.week, unless="date")]
    model: Annotated[str, Column()]
    measure: Annotated[str, Column()]
    value: Annotated[str | None, Column(cells.or_missing(spelled_number), empty=None)]
    prompt_id: Annotated[str, Column()] = ""
    domain: Annotated[str, Column(domain_name)] = ""
    date: Annotated[str, Column()] = ""
    simulated: Annotated[bool, Column(cells.flag)] = False
    line: int = 0


@transaction.atomic
def import_scores(
    name: str,
    table: Table[ScoreRow],
    *,
    lower_is_better: Sequence[str] = (),
    simulated: bool = False,
) -> Outcome:
    """Add what is new in the table. If any row is bad or contradicts the study, store nothing."""
    study, problems, outcome = study_for_import(name), table.problems(), Outcome()
    stored = ImportedScore.objects.filter(wave__in=study.waves.weekly())
    rows = _with_values(table, problems, outcome)
    directions = dict(stored.values_list("measure", "lower_is_better").distinct())
    refuse_lookalikes("measure", directions, ((row.measure, row.line) for row in rows), problems)
    values = read_values(rows, stored, problems)
    if rows[0].week:
        rows = [row._replace(date="") for row in rows]
    else:
        places = place_dates(study, rows, problems, outcome)
        dates = {cell: _spelled(place.moment.isoformat()) for cell, place in places.items()}
        rows = [row._replace(week=places[row.date].week, date=dates[row.date]) for row in rows]
    catalog = Catalog(study, problems, outcome)
    models = catalog.model_ids(rows)
    lower = _named(lower_is_better, {*directions, *(row.measure for row in rows)})
    new = _new_rows(study, rows, values, problems, outcome)
    problems.check()
    for week in sorted({row.week for row in new}):
        catalog.wave(week)
    scores = (
        (
            catalog.wave(row.week).pk,
            models[row.model],
            row.measure,
            row.prompt_id,
            row.domain,
            row.date,
            values[row.line],
            row.measure in lower or directions.get(row.measure, False),
        )
        for row in new
    )
    insert_rows(ImportedScore, _STORED, scores)
    outcome.added.update("score" if row.prompt_id else "run total" for row in new)
    for measure in sorted(lower):
        if stored.filter(measure=measure, lower_is_better=False).update(lower_is_better=True):
            outcome.notes.append(f"Lower is better for the earlier {quoted(measure)} too.")
    if simulated or any(row.simulated for row in rows):
        mark_simulated(study)
    return outcome


def _spelled(moment: str) -> str:
    return re.sub(r"(T00:00:00)?\+00:00$", "", moment)


def _with_values(table: Table[ScoreRow], problems: Problems, outcome: Outcome) -> list[ScoreRow]:
    if not (rows := [row for row in table.rows if row.value is not None]):
        problems.check()
        raise UserError(f"{table.source} has no value in any row. Fill in the value column.")
    if missing := [row.line for row in table.rows if row.value is None]:
        outcome.notes.append(
            f"{counted(len(missing), 'row')} with no value, first on "
            f"{problems.place(missing[0])}: left out, and not counted as 0."
        )
    return rows


def _named(asked: Iterable[str], measures: set[str]) -> set[str]:
    found = set()
    for name in asked:
        alike = {measure for measure in measures if cells.folded(measure) == cells.folded(name)}
        if not alike:
            raise UserError(
                f"--lower-is-better names {quoted(name)}, which is no measure here. "
                f"The measures are: {', '.join(map(quoted, sorted(measures)[:30]))}."
            )
        found |= {name} & alike or alike
    return found


def _new_rows(
    study: Study,
    rows: list[ScoreRow],
    values: dict[int, float],
    problems: Problems,
    outcome: Outcome,
) -> list[ScoreRow]:
    """A prompt has one value at a time. Totals of one time are as many runs as there are rows."""
    weeks = [row.week for row in rows]
    stored = ImportedScore.objects.filter(
        wave__in=study.waves.weekly(), wave__number__range=(min(weeks), max(weeks))
    ).values_list("wave__number", "date", "model__name", "measure", "prompt", "value")
    held: dict[Key, list[float]] = defaultdict(list)
    for each in stored.iterator():
        held[each[:5]].append(each[5])
    given: dict[Key, list[ScoreRow]] = defaultdict(list)
    for row in rows:
        given[row.week, row.date, row.model, row.measure, row.prompt_id].append(row)
    new, repeats = [], []
    for key, own in given.items():
        others, unknown = held[key], []
        for row in own:
            # Spreadsheets drop the last digits.
            same = [each for each in others if math.isclose(each, values[row.line], rel_tol=1e-9)]
            if not same and row.prompt_id and not others:
                others.append(values[row.line])
                new.append(row)
            elif not same:
                unknown.append(row)
            elif not row.prompt_id:
                others.remove(same[0])
        if unknown and others:
            problems.add(unknown[0].line, _contradiction(study, unknown[0], others[0]))
        new += unknown
        repeats += [row.line for row in unknown if row is not own[0]]
    if repeats:
        outcome.notes.append(
            f"{counted(len(repeats), 'total')} with the model, measure and time of another, first "
            f"on {problems.place(min(repeats))}: each is a run of its own, in the file's order."
        )
    outcome.notes += _second_runs(held, new)
    return sorted(new, key=lambda row: row.line)


def _second_runs(known: Iterable[Key], new: Iterable[ScoreRow]) -> list[str]:
    times = Counter((week, *rest) for week, _, *rest in known)
    weeks = [
        r.week for r in new if r.prompt_id and times[r.week, r.model, r.measure, r.prompt_id] > 1
    ]
    return [
        f"Wave {week} holds several runs of the same prompts, and alarms compare only the first "
        "of each wave. To compare these runs, import each into a new study with its own --week."
        for week in weeks[:1]
    ]


def _contradiction(study: Study, row: ScoreRow, held: float) -> str:
    prompt = f" on {quoted(row.prompt_id)}" if row.prompt_id else ""
    return (
        f"{quoted(row.measure)} of {quoted(row.model)}{prompt} is already {held:.12g} for "
        f"{row.date or study.wave_names.one(row.week)}, not {row.value}; a score never changes, "
        "so if this is another run, give it a date with its time of day"
    )
