"""Checking imported results against each other and what is stored, and storing them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Model

from evaluation.audit.catalog import known_benchmark
from evaluation.audit.finding import open_audit
from evaluation.audit.importing.rows import Result
from evaluation.common.errors import UserError
from evaluation.models import Audit, AuditBenchmark, AuditCheckpoint, ImportedCount, ImportedItem
from evaluation.tables import Problems, Table
from evaluation.tables.lookalikes import refuse_lookalikes
from evaluation.tables.problems import quoted

MAX_RECORDS = 10_000
Counts = tuple[int, int, int]  # correct, parsed, total


class Record(NamedTuple):
    line: str
    generation: int
    benchmark: str
    template: str


def import_results(name: str, tables: Sequence[Table[Result]], *, simulated: bool) -> Counter[str]:
    """Call inside a transaction. Returns what was added, by noun."""
    audit = open_audit(name)
    if audit.settings:
        raise UserError(f"{audit} is run from an audit file. Import under another name.")
    if simulated or any(row.simulated for table in tables for row in table.rows):
        audit.simulated = True
        audit.save()
    ledger = _Ledger(audit)
    findings = [table.problems() for table in tables]
    for table, problems in zip(tables, findings, strict=True):
        ledger.check_names(table.rows, problems)
        for row in table.rows:
            ledger.enter(row, problems, is_item="item" in table.columns)
        problems.check()
    ledger.check_samples()
    for problems in findings:
        problems.check()
    return ledger.save()


class _Ledger:
    def __init__(self, audit: Audit) -> None:
        self.audit = audit
        self.checkpoints = {(c.line, c.generation): c for c in audit.checkpoints.all()}
        self.benchmarks = {benchmark.name: benchmark for benchmark in audit.benchmarks.all()}
        key = ("checkpoint__line", "checkpoint__generation", "benchmark__name", "template")
        stored = ImportedCount.objects.filter(checkpoint__audit=audit)
        self.counts: dict[Record, Counts] = {
            Record(*row[:4]): row[4:]
            for row in stored.values_list(*key, "correct", "parsed", "total")
        }
        self.items: dict[Record, dict[str, bool | None]] = defaultdict(dict)
        results = ImportedItem.objects.filter(checkpoint__audit=audit)
        for *record, item, correct in results.values_list(*key, "item", "correct"):
            self.items[Record(*record)][item] = correct
        self.new_counts: list[Record] = []
        self.new_items: list[tuple[Record, str]] = []
        self.places: dict[Record, tuple[Problems, int]] = {}  # the first row that added to each

    def check_names(self, rows: Sequence[Result], problems: Problems) -> None:
        records = {*self.counts, *self.items}
        for column, stored, named in (
            ("line", {r.line for r in records}, (row.line_ for row in rows)),
            ("benchmark", {r.benchmark for r in records}, (row.benchmark for row in rows)),
            ("template", {r.template for r in records}, (row.template for row in rows)),
        ):
            places = (row.line for row in rows)
            refuse_lookalikes(column, stored, zip(named, places, strict=True), problems)

    def enter(self, row: Result, problems: Problems, *, is_item: bool) -> None:
        record = Record(row.line_, row.generation, row.benchmark, row.template)
        try:
            self._describe(row)
            added = self._enter_item(record, row) if is_item else self._enter_count(record, row)
        except ValueError as error:
            problems.add(row.line, str(error))
            return
        if added:
            self.places.setdefault(record, (problems, row.line))

    def _describe(self, row: Result) -> None:
        place = (row.line_, row.generation)
        if place not in self.checkpoints:
            self.checkpoints[place] = AuditCheckpoint(
                audit=self.audit, line=row.line_, generation=row.generation
            )
        if row.benchmark not in self.benchmarks:
            self.benchmarks[row.benchmark] = AuditBenchmark(audit=self.audit, name=row.benchmark)
        checkpoint = self.checkpoints[place]
        what = f"generation {row.generation} of {row.line_}"
        _settle(checkpoint, "name", row.checkpoint, what)
        for key in ("revision", "date", "size"):
            _settle(checkpoint, key, getattr(row, key), what)
        _settle(self.benchmarks[row.benchmark], "dimension", row.dimension, row.benchmark)

    def _enter_item(self, record: Record, row: Result) -> bool:
        if not row.item:
            raise ValueError("item is empty; fill it in")
        if row.correct not in (None, 0, 1):
            raise ValueError(f"correct is {row.correct}; for an item write 1, 0, or nothing")
        results, correct = self.items[record], None if row.correct is None else bool(row.correct)
        if row.item in results:
            if results[row.item] != correct:
                raise ValueError(f"item {quoted(row.item)} already has another result; keep one")
            return False
        results[row.item] = correct
        self.new_items.append((record, row.item))
        return True

    def _enter_count(self, record: Record, row: Result) -> bool:
        if row.correct is None or row.parsed is None or row.total is None:
            raise ValueError("correct, parsed and total are all needed; fill them in")
        if row.correct > row.parsed:
            raise ValueError(f"correct ({row.correct}) is above parsed ({row.parsed})")
        if row.parsed > row.total or not row.total:
            raise ValueError(f"total ({row.total}) is 0 or below parsed ({row.parsed})")
        counts = (row.correct, row.parsed, row.total)
        if record in self.counts:
            if self.counts[record] != counts:
                raise ValueError(
                    f"this record already has the counts {self.counts[record]}; keep one"
                )
            return False
        self.counts[record] = counts
        self.new_counts.append(record)
        return True

    def check_samples(self) -> None:
        """Within a line, benchmark and template, every generation must have had the same items."""
        records = {*self.counts, *self.items}
        if len(records) > MAX_RECORDS:
            raise UserError(f"An audit may have {MAX_RECORDS:,} records. Split it, say by line.")
        firsts: dict[tuple[str, str, str, bool], Record] = {}
        # Stored records first, so that a difference is always laid at a new row.
        for record in sorted(records, key=lambda each: (each in self.places, each)):
            series = (record.line, record.benchmark, record.template)
            complaint = self._against_itself(record) or self._against(
                record, firsts.setdefault((*series, False), record)
            )
            if record in self.items:
                complaint = complaint or self._against(
                    record, firsts.setdefault((*series, True), record)
                )
            if complaint and record in self.places:
                problems, line = self.places[record]
                problems.add(line, complaint)

    def _against_itself(self, record: Record) -> str:
        if record not in self.items or record not in self.counts:
            return ""
        results = Counter(self.items[record].values())
        summed = (results[True], results[True] + results[False], results.total())
        if summed == self.counts[record]:
            return ""
        return f"this record's items add up to {summed}, and its counts are {self.counts[record]}"

    def _against(self, record: Record, first: Record) -> str:
        opening = (
            f"generations {first.generation} and {record.generation} of {record.line} were scored "
            f"on different samples of {record.benchmark}, {record.template}"
        )
        if record in self.items and first in self.items:
            odd = self.items[record].keys() ^ self.items[first].keys()
            return f"{opening}: only one has the item {quoted(min(odd))}" if odd else ""
        sizes = [
            len(self.items[r]) if r in self.items else self.counts[r][2] for r in (first, record)
        ]
        return f"{opening}: {sizes[0]:,} and {sizes[1]:,} items" if sizes[0] != sizes[1] else ""

    def save(self) -> Counter[str]:
        added = Counter(checkpoint=sum(each.pk is None for each in self.checkpoints.values()))
        for benchmark in self.benchmarks.values():
            if known := known_benchmark(benchmark.name):
                benchmark.canonical, benchmark.proxy = known.canonical, known.proxy
            benchmark.save()
        for checkpoint in self.checkpoints.values():
            checkpoint.save()

        def of(record: Record) -> dict[str, object]:
            return {
                "checkpoint_id": self.checkpoints[record.line, record.generation].pk,
                "benchmark_id": self.benchmarks[record.benchmark].pk,
                "template": record.template,
            }

        names = ("correct", "parsed", "total")
        ImportedCount.objects.bulk_create(
            ImportedCount(**of(record), **dict(zip(names, self.counts[record], strict=True)))
            for record in self.new_counts
        )
        ImportedItem.objects.bulk_create(
            (ImportedItem(**of(r), item=i, correct=self.items[r][i]) for r, i in self.new_items),
            batch_size=2000,
        )
        return added + Counter({"count": len(self.new_counts), "item result": len(self.new_items)})


def _settle(row: Model, key: str, value: str, what: str) -> None:
    """Take a value where there is none yet, and refuse one that differs."""
    known = getattr(row, key)
    if value and known and value != known:
        raise ValueError(f"the {key} of {what} is already {quoted(known)}, not {quoted(value)}")
    setattr(row, key, known or value)
