"""The ratings table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

from django.db import transaction

from evaluation.common.text import counted
from evaluation.importing.catalog import Catalog
from evaluation.importing.outcome import Outcome
from evaluation.importing.studies import Scale, mark_simulated, study_for_import
from evaluation.models import Study
from evaluation.studies.bank import domain_name
from evaluation.tables import Column, Problems, Table, cells
from evaluation.tables.lookalikes import refuse_lookalikes
from evaluation.tables.problems import quoted
from ratings.assignment.panel import enrol
from ratings.importing.scores import Score, store_consensus, store_scores
from ratings.models import Rating


class RatingRow(NamedTuple):
    week: Annotated[int, Column(cells.week)]
    model: Annotated[str, Column()]
    prompt_id: Annotated[str, Column(stand_in="prompt")]
    rater: Annotated[str, Column()]
    score: Annotated[int | None, Column(cells.whole_number, empty=None)]
    criterion: Annotated[str, Column()] = "correctness"
    domain: Annotated[str, Column(domain_name)] = ""
    prompt: Annotated[str, Column(cells.text)] = ""
    response: Annotated[str | None, Column(cells.text)] = None
    rated_week: Annotated[int | None, Column(cells.or_missing(cells.week))] = None
    adjudicated_score: Annotated[int | None, Column(cells.or_missing(cells.whole_number))] = None
    simulated: Annotated[bool, Column(cells.flag)] = False
    line: int = 0


@transaction.atomic
def import_ratings(
    name: str,
    table: Table[RatingRow],
    *,
    scale: Scale | None = None,
    primary: str | None = None,
    simulated: bool = False,
) -> Outcome:
    """Store the table in the study of this name. A new study takes the table's criteria."""
    study = study_for_import(
        name,
        criteria=list(dict.fromkeys(row.criterion for row in table.rows)),
        scale=scale,
        primary=primary,
        unrated=not Rating.objects.filter(task__wave__study__name=name).exists(),
    )
    return store_ratings(study, table, simulated=simulated)


@transaction.atomic
def store_ratings(
    study: Study, rows: Table[RatingRow] | Iterable[RatingRow], *, simulated: bool = False
) -> Outcome:
    """Add what is new in the rows. If any is bad or contradicts the study, store nothing."""
    table = rows if isinstance(rows, Table) else Table(list(rows))
    problems, outcome = table.problems(), Outcome()
    criteria = _match_criteria(study, table.rows, problems)
    scale = study.design.rating.scale
    usable = [
        row
        for row in table.rows
        if _is_in_range(row, scale, problems) and row.criterion in criteria and _has_score(row)
    ]
    catalog = Catalog(study, problems, outcome)
    responses = catalog.response_ids(usable)
    raters = _rater_ids(study, usable, problems, outcome, simulated)
    by_week, agreed = defaultdict(list), defaultdict(list)
    for row, response in zip(usable, responses, strict=True):
        criterion, rater = criteria[row.criterion], raters[row.rater]
        if response and row.score is not None:
            score = Score(response, rater, criterion, row.score, row.line)
            by_week[row.rated_week or row.week].append(score)
        if response and row.adjudicated_score is not None:
            score = Score(response, rater, criterion, row.adjudicated_score, row.line)
            agreed[row.week].append(score)
    for week in sorted(by_week):
        outcome.added["rating"] += store_scores(catalog.wave(week), by_week[week], problems)
    for week in sorted(agreed):
        added = store_consensus(catalog.wave(week), agreed[week], problems)
        outcome.added["adjudicated score"] += added
    problems.check()
    if simulated:
        mark_simulated(study)
    if unscored := [row.line for row in table.rows if row.score is None]:
        outcome.notes.append(
            f"{counted(len(unscored), 'row')} with an empty score, first on "
            f"{problems.place(unscored[0])}: counted as not rated, never as 0."
        )
    return outcome


def _has_score(row: RatingRow) -> bool:
    return row.score is not None or row.adjudicated_score is not None


def _match_criteria(study: Study, rows: Sequence[RatingRow], problems: Problems) -> dict[str, str]:
    """The study's name for each criterion as the rows spell it."""
    own = {cells.folded(name): name for name in study.design.rating.criteria}
    matched = {}
    for spelled, line in {row.criterion: row.line for row in reversed(rows)}.items():
        if name := own.get(cells.folded(spelled)):
            matched[spelled] = name
        else:
            problems.add(
                line,
                f"criterion {quoted(spelled)} is not one of this study's "
                f"({', '.join(own.values())}); correct it, or import into a new study",
            )
    return matched


def _is_in_range(row: RatingRow, scale: Scale, problems: Problems) -> bool:
    low, high = scale
    faults = [
        f"{column} {score} is outside the scale {low}-{high}; "
        "correct it, or give a new study its scale with --scale"
        for column, score in (("score", row.score), ("adjudicated_score", row.adjudicated_score))
        if score is not None and not low <= score <= high
    ]
    if row.rated_week and row.rated_week < row.week:
        faults.append(f"rated_week {row.rated_week} is before week {row.week}; correct one of them")
    for fault in faults:
        problems.add(row.line, fault)
    return not faults


def _rater_ids(
    study: Study, rows: Sequence[RatingRow], problems: Problems, outcome: Outcome, simulated: bool
) -> dict[str, int]:
    ids = dict(study.raters.values_list("name", "pk"))
    refuse_lookalikes("rater", ids, ((row.rater, row.line) for row in rows), problems)
    new = {row.rater for row in rows} - ids.keys()
    scripted = {row.rater for row in rows if simulated or row.simulated}
    # In this order r2 precedes r10, and an export's R01, R02, ... keep their pseudonyms.
    for name in sorted(new | scripted, key=lambda name: (len(name), name)):
        ids[name] = enrol(study, name, simulated=name in scripted).pk
    outcome.added["rater"] += len(new)
    return ids
