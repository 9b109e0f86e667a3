"""What the import commands share: their options, one transaction, and the summary."""

import re
from argparse import ArgumentParser
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from evaluation.common import cli
from evaluation.common.errors import UserError
from evaluation.common.files import read_bytes
from evaluation.common.text import counted
from evaluation.importing.amending import amend_closed_waves
from evaluation.importing.logs.finding import run_in, runs_under
from evaluation.importing.logs.grids import Rows, grid_of_runs
from evaluation.importing.outcome import Outcome
from evaluation.importing.record import recording
from evaluation.importing.studies import Scale
from evaluation.models import Study
from evaluation.storage.giving_way import giving_way
from evaluation.studies.advice import Advice, by_command
from evaluation.studies.preregistration import guarding_plan
from evaluation.tables import Table, read_table
from evaluation.tables.formats import grid_in
from evaluation.tables.grid import Grid
from evaluation.tables.layout import Layout
from evaluation.tables.problems import quoted
from evaluation.waves.slips import imported_weeks_warning

PREVIEW_ROWS = 3


class ImportCommand(cli.Command):
    row_type: type
    brings_ratings = False
    takes_wave = True  # whether run_wave can no longer collect a wave that it adds
    sets_rating = True  # whether it takes --scale and --primary
    log_rows: Rows | None = None  # how it reads another tool's runs, if it does

    def store(self, name: str, table: Table[Any], **options: Any) -> Outcome:
        """Put the table into the study of this name. Takes `simulated` and `store_options`."""
        raise NotImplementedError

    def store_options(self, options: dict[str, Any]) -> dict[str, Any]:
        scale = _scale(options["scale"]) if options["scale"] else None
        return {"scale": scale, "primary": options["primary"]}

    def reshape(self, options: dict[str, Any], grid: Grid, layout: Layout) -> Grid:
        """Turn a file of another shape into the table's own columns."""
        return grid

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("study", help="the study's name; a new one is created")
        logs = "; or a log of promptfoo or Inspect, or a folder of them" * bool(self.log_rows)
        add("file", type=Path, help=f"CSV, TSV, xlsx or JSON Lines{logs}")
        add("--week", metavar="N", help="the wave of all rows, for a file with no week column")
        if "model" in Layout(self.row_type, {}).columns:
            add("--model", metavar="NAME", help="the model of all rows, for a file that names none")
        add_table_options(parser)
        if self.sets_rating:
            add("--scale", metavar="LOW-HIGH", help="a new study's scale (default: 0-5)")
            add("--primary", metavar="CRITERION", help="a new study's primary criterion")
        if self.takes_wave:
            add("--yes", action="store_true", help="do not ask before taking a wave that is due")
        why = "why it changes a preregistered plan or a closed wave"
        add("--amend", default="", metavar="REASON", help=why)

    def handle(self, *args: Any, **options: Any) -> None:
        name, dry_run = options["study"], options["dry_run"]
        given = self.store_options(options)
        renames = parse_renames(options["map"] or [])
        table: Table[Any] = read_table(
            options["file"],
            self.row_type,
            renames,
            defer_problems=True,
            options={column: options[column] for column in ("week", "model") if column in options},
            opener=self._open,
            reshape=partial(self.reshape, options),
        )
        for note in table.notes():
            self.note(note)
        if self.takes_wave:
            warning = imported_weeks_warning(name, {row.week for row in table.rows}, timezone.now())
            self.warn_first(warning, ask=not (dry_run or options["yes"]))
        work = partial(self._record, name, table, given, options)
        study, outcome, is_new = giving_way(work, self.note, ", or split the file by week")
        for note in outcome.notes:
            self.note(note)
        self.say(f"Read {counted(len(table.rows), 'row')} from {table.source}.")
        if dry_run:
            self.say(preview(table))
        rated = self.brings_ratings or bool(given.get("scale") or given.get("primary"))
        self._summarize(study, outcome, is_new=is_new, dry_run=dry_run, rated=rated)

    def _record(
        self, name: str, table: Table[Any], given: dict[str, Any], options: dict[str, Any]
    ) -> tuple[Study, Outcome, bool]:
        is_new = not Study.objects.filter(name=name).exists()
        reason, source, dry_run = options["amend"], Path(options["file"]).name, options["dry_run"]
        with guarding_plan(name, reason), recording(name, source) as records:
            outcome = self.store(name, table, simulated=options["simulated"], **given)
        for record in records:
            if change := amend_closed_waves(record, reason):
                outcome.notes.append(_amendment_note(change, reason, dry_run=dry_run))
        study = Study.objects.get(name=name)
        # A dry run does all the work and undoes it, so it finds what the real run would.
        transaction.set_rollback(dry_run)
        return study, outcome, is_new

    def _open(self, path: Path, layout: Layout) -> Grid:
        notes: list[str] = []
        if self.log_rows and path.is_dir():
            return grid_of_runs(runs_under(path, notes), self.log_rows, layout, notes)
        data = read_bytes(path)
        if not (run := run_in(path, data)):
            return grid_in(path, data, layout)
        if not self.log_rows:
            raise UserError(
                f"{path} is a log of {run.tool}. Use import_responses or import_scores."
            )
        return grid_of_runs([run], self.log_rows, layout, notes)

    def _summarize(
        self, study: Study, outcome: Outcome, *, is_new: bool, dry_run: bool, rated: bool
    ) -> None:
        label = f"{study}{' (simulated)' if study.simulated else ''}"
        if is_new:
            rating = study.design.rating
            settings = (
                f": scale {rating.scale[0]}-{rating.scale[1]}, criteria "
                f"{', '.join(rating.criteria)}; {rating.primary_criterion} is primary"
            )
            verb = "Would create" if dry_run else "Created"
            self.say(f"{verb} the study {label}{settings if rated else ''}.")
            others = Study.objects.exclude(name=study.name).values_list("name", flat=True)
            for alike in get_close_matches(study.name, others, n=1, cutoff=0.8):
                undo = "" if dry_run else f" If so, `delete_study {study.name}` removes this one."
                self.note(f"Did you mean the study {alike}?{undo}")
        if added := [counted(number, noun) for noun, number in outcome.added.items() if number]:
            self.say(f"{'Would add' if dry_run else 'Added'} to {label}: {', '.join(added)}.")
        else:
            self.say(f"Nothing to add: {label} already has all of it.")
        if dry_run:
            self.say("This was a dry run. Nothing was stored.")
        elif is_new:
            self.say(Advice("Next: See the results", by_command("analyze", study), "."))


def _amendment_note(change: str, reason: str, *, dry_run: bool) -> str:
    verb = "Would record" if dry_run else "Recorded"
    advice = ' An import with --amend "REASON" records your reason too.' * (not reason.strip())
    return f"{verb} as an amendment: {change}.{advice}"


def add_table_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--map", action="append", metavar="OURS=THEIRS", help="read a column of another name")
    cli.add_encoding_option(parser)
    add("--dry-run", action="store_true", help="show what would be read, and store nothing")
    add("--simulated", action="store_true", help="mark the data, and all that holds it, simulated")


def preview(table: Table[Any]) -> str:
    lines = []
    for ours, theirs in table.columns.items():
        values = [getattr(row, ours) for row in table.rows[:PREVIEW_ROWS]]
        shown = [quoted(value, 30) if isinstance(value, str) else value for value in values]
        lines.append(
            f"  {ours.rstrip('_')} (column {quoted(theirs)}): {', '.join(map(str, shown))}"
        )
    return "\n".join(lines)


def _scale(spelled: str) -> Scale:
    match = re.fullmatch(r"\s*(-?\d{1,4})\s*(?:[-–:,]|\.\.|to)\s*(-?\d{1,4})\s*", spelled)
    if not match:
        raise UserError(f"--scale {spelled} is not a scale. Write it as LOW-HIGH, such as 1-6.")
    return int(match[1]), int(match[2])


def parse_renames(pairs: list[str]) -> dict[str, str]:
    renames: dict[str, str] = {}
    for pair in pairs:
        ours, _, theirs = pair.partition("=")
        if not theirs.strip() or renames.setdefault(ours, theirs) != theirs:
            raise UserError(
                f"--map {pair} cannot be used. Name each column once, as OURS=THEIRS: "
                "--map rater=annotator --map score=grade."
            )
    return renames
