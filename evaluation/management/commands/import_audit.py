import shlex
from argparse import ArgumentParser
from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.db import transaction

from evaluation.audit.importing.harness import Given, NoItemScore, is_harness_log, read_harness_log
from evaluation.audit.importing.rows import Result, read_results
from evaluation.audit.importing.storing import import_results
from evaluation.common import cli
from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.importing.command import add_table_options, parse_renames, preview
from evaluation.storage.giving_way import giving_way
from evaluation.tables import Table


class Command(cli.Command):
    help = "Import audit counts, item results, or the sample logs of lm-evaluation-harness."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("audit", help="the audit's name; a new one is created")
        parser.add_argument("file", type=Path, nargs="+", help="tables, logs, or a folder of logs")
        add_table_options(parser)
        parser.add_argument(
            "--extract", action="store_true", help="read the answers of exported traces anew"
        )
        add = parser.add_argument_group("for lm-evaluation-harness").add_argument
        add("--line", help="the release line")
        add("--generation", type=int, metavar="N", help="the model's place in that line")
        add("--checkpoint", help="its name (default: from the results file)")
        add("--size", help="its size, such as 7B")
        add("--benchmark", help="default: the task's name")
        add("--template", help="a name for this way of asking (default: harness)")
        add("--metric", help="a metric that is 0 or 1 (default: acc, or exact_match)")
        add("--filter", help="which filter's results, where a task has several")

    def handle(self, *args: Any, **options: Any) -> None:
        name, dry_run = options["audit"], options["dry_run"]
        given = Given(**{field.name: options[field.name] for field in fields(Given)})
        paths = [path for each in options["file"] for path in _files(each)]
        if given != Given() and not any(map(is_harness_log, paths)):
            raise UserError(
                "Those flags are for lm-evaluation-harness. A table has columns for them."
            )
        tables = self._read(paths, given, options)

        def store() -> Counter[str]:
            added = import_results(name, tables, simulated=options["simulated"])
            transaction.set_rollback(dry_run)
            return added

        added = giving_way(store, self.note, ", or import fewer files at a time")
        for table in tables:
            for note in table.notes():
                self.note(note)
            self.say(f"Read {counted(len(table.rows), 'row')} from {table.source}.")
            if dry_run:
                self.say(preview(table))
            if options["extract"] and (
                cut := [r for r in table.rows if r.finish_reason == "settled"]
            ):
                lines = ", ".join(str(row.line) for row in cut[:10]) + ", …" * (len(cut) > 10)
                self.note(
                    f"{counted(len(cut), 'completion')} had been cut short once the answer was "
                    f"settled ({table.unit}s {lines}). Their finish_reason is settled."
                )
        counts = ", ".join(counted(number, noun) for noun, number in added.items())
        if not added:
            self.say(f"Nothing to add: {name} already has all of it.")
        elif dry_run:
            self.say(f"Would add to {name}: {counts}.\nThis was a dry run. Nothing was stored.")
        else:
            self.say(f"Added to {name}: {counts}.\nNext: analyze_audit {shlex.quote(name)}")

    def _read(
        self, paths: list[Path], given: Given, options: dict[str, Any]
    ) -> list[Table[Result]]:
        renames = parse_renames(options["map"] or [])
        tables, left_out = [], []
        for path in paths:
            try:
                tables.append(
                    read_harness_log(path, given)
                    if is_harness_log(path)
                    else read_results(path, renames, redo=options["extract"])
                )
            except NoItemScore as error:
                if path in options["file"]:  # asked for by name, not found in a folder
                    raise
                left_out.append(str(error))
        if not tables:
            raise UserError("\n".join(left_out))
        for reason in left_out:
            self.note(f"Left out: {reason}")
        return tables


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if logs := sorted(path.rglob("samples_*.jsonl")):
        return logs
    raise UserError(f"{path} holds no samples_*.jsonl. Run the harness with --log_samples.")
