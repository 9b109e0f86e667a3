"""The judgments table."""

from collections import Counter
from operator import attrgetter
from typing import Annotated, NamedTuple

from django.db import transaction

from evaluation.common.text import counted
from evaluation.importing.catalog import Catalog
from evaluation.importing.outcome import Outcome
from evaluation.importing.studies import mark_simulated
from evaluation.models import Judge, Judgment, Study, Verdict
from evaluation.storage.inserting import insert_rows
from evaluation.studies.bank import domain_name
from evaluation.tables import Column, Problems, Table, cells
from evaluation.tables.lookalikes import refuse_lookalikes
from evaluation.tables.problems import quoted

_VERDICTS = {cells.folded(verdict): verdict.value for verdict in Verdict}
Unit = tuple[int, int, int, int]  # the ids of wave, judge and both responses
_UNIT = ("wave_id", "judge_id", "response_a_id", "response_b_id")
_STORED = (*_UNIT, "anchor", "verdict", "human")


def _verdict(cell: str) -> str:
    if verdict := _VERDICTS.get(cells.folded(cell)):
        return verdict
    raise ValueError("is not a verdict; write A, B or Tie, or leave the cell empty")


class JudgmentRow(NamedTuple):
    week: Annotated[int, Column(cells.week)]
    judge: Annotated[str, Column()]
    prompt_id: Annotated[str, Column(stand_in="prompt")]
    model_a: Annotated[str, Column()]
    model_b: Annotated[str, Column()]
    verdict: Annotated[str | None, Column(cells.or_missing(_verdict), empty=None)]
    human: Annotated[str | None, Column(cells.or_missing(_verdict))] = None
    anchor: Annotated[bool, Column(cells.flag)] = False
    prompt: Annotated[str, Column(cells.text)] = ""
    domain: Annotated[str, Column(domain_name)] = ""
    simulated: Annotated[bool, Column(cells.flag)] = False
    response_a: Annotated[str | None, Column(cells.text)] = None
    response_b: Annotated[str | None, Column(cells.text)] = None
    line: int = 0


class _Side(NamedTuple):
    """One of the two responses that a row names."""

    week: int
    model: str
    prompt_id: str
    prompt: str
    domain: str
    line: int
    response: str | None


@transaction.atomic
def store_judgments(study: Study, table: Table[JudgmentRow], *, simulated: bool = False) -> Outcome:
    """Add what is new in the table. If any row is bad or contradicts the study, store nothing."""
    problems, outcome = table.problems(), Outcome()
    rows = table.rows
    if "anchor" not in table.columns:
        rows = [row._replace(anchor=True) for row in rows]
    catalog = Catalog(study, problems, outcome)
    sides = [
        _Side(row.week, model, row.prompt_id, row.prompt, row.domain, row.line, text or None)
        for row in rows
        for model, text in ((row.model_a, row.response_a), (row.model_b, row.response_b))
    ]
    ids = catalog.response_ids(sides)
    judges = _judge_ids(study, table, problems, outcome)
    units = []
    for row, a, b in zip(rows, ids[::2], ids[1::2], strict=True):
        if row.model_a == row.model_b:
            problems.add(row.line, f"model_a and model_b are both {quoted(row.model_a)}; name two")
        elif a and b and row.judge in judges:
            units.append(((catalog.wave(row.week).pk, judges[row.judge], a, b), row))
    outcome.added.update(_store(study, units, problems))
    problems.check()
    if simulated or any(row.simulated for row in rows):
        mark_simulated(study)
    if blank := [row.line for row in rows if not row.verdict]:
        outcome.notes.append(
            f"{counted(len(blank), 'row')} without a verdict, first on "
            f"{problems.place(blank[0])}: missing, not a tie."
        )
    if not any(row.anchor for row in rows):
        outcome.notes.append("No row is an anchor, so these give no estimate of position bias.")
    return outcome


def _judge_ids(
    study: Study, table: Table[JudgmentRow], problems: Problems, outcome: Outcome
) -> dict[str, int]:
    ids = dict(study.judges.filter(imported=True).values_list("name", "pk"))
    called = set(study.judges.filter(imported=False).values_list("name", flat=True))
    called.update([study.design.judge.name] if study.design.judge else [])
    lines = {row.judge: row.line for row in reversed(table.rows)}
    refuse_lookalikes("judge", [*ids, *called], sorted(lines.items(), key=lambda n: n[1]), problems)
    for name in sorted(lines.keys() - ids.keys()):
        if name in called:
            problems.add(
                lines[name],
                f"judge {quoted(name)} is one that this study calls itself; give the imported "
                "one another name",
            )
        else:
            ids[name] = Judge.objects.create(study=study, name=name, imported=True).pk
            outcome.added["judge"] += 1
    return ids


def _store(study: Study, units: list[tuple[Unit, JudgmentRow]], problems: Problems) -> Counter[str]:
    stored = Judgment.objects.filter(judge__in={unit[1] for unit, _ in units}).only(
        "wave", "judge", "response_a", "response_b", "verdict", "human", "anchor"
    )
    known = {(j.wave_id, j.judge_id, j.response_a_id, j.response_b_id): j for j in stored}
    new, completed = [], set()
    for unit, row in units:
        if unit not in known:
            ids = dict(zip(_UNIT, unit, strict=True))
            known[unit] = Judgment(**ids, anchor=row.anchor, verdict="")
            new.append(known[unit])
        if _complete(study, known[unit], row, problems) and known[unit].pk:
            completed.add(known[unit])
    insert_rows(Judgment, _STORED, map(attrgetter(*_STORED), new), status=Judgment.Status.TEXTLESS)
    Judgment.objects.bulk_update(completed, ["verdict", "human"], batch_size=100)
    return Counter({"judgment": len(new), "judgment detail": len(completed)})


def _complete(study: Study, judgment: Judgment, row: JudgmentRow, problems: Problems) -> bool:
    """Fill in what the judgment lacks and refuse what contradicts it. True if anything changed."""
    changed = False
    for column in ("verdict", "human", "anchor"):
        held, given = getattr(judgment, column), getattr(row, column)
        if given is None or given == held:
            continue
        if held == "":
            setattr(judgment, column, given)
            changed = True
        else:
            given, held = ({True: "yes", False: "no"}.get(each, each) for each in (given, held))
            when = study.wave_names.when(row.week)
            problems.add(
                row.line,
                f"{column} is {given}, but this judge's comparison of {quoted(row.model_a)} with "
                f"{quoted(row.model_b)} on {quoted(row.prompt_id)} {when} already has "
                f"{held}; make them agree, or give a second opinion its own judge name",
            )
    return changed
