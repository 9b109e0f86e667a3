from argparse import ArgumentParser
from typing import Any

from evaluation.common.errors import UserError
from evaluation.importing.command import ImportCommand
from evaluation.importing.outcome import Outcome
from evaluation.models import Study
from evaluation.tables import Table
from evaluation.tables.grid import Grid
from evaluation.tables.layout import Layout
from ratings.importing import label_studio, one_round, wide
from ratings.importing.numbered_raters import refuse_doubtful_raters
from ratings.importing.table import RatingRow, import_ratings

ENOUGH_FOR_A_ZERO = 50  # scores, among which a scale from 0 would likely show one


class Command(ImportCommand):
    help = (
        "Read ratings from a table with the columns week, model, prompt_id, rater and score, "
        "from a sheet with a column for each rater or criterion, "
        "or from Label Studio's JSON export."
    )
    brings_ratings = True
    row_type = RatingRow
    _numbered_raters: set[str]  # those of the file who may be namesakes of the study's
    _week_assumed = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        shapes = parser.add_mutually_exclusive_group()
        for flag, each in (("--raters", "rater"), ("--criteria", "criterion")):
            shapes.add_argument(
                flag, default="", metavar="A,B,C", help=f"the columns that hold a {each} each"
            )
        users = parser.add_mutually_exclusive_group()
        users.add_argument(
            "--rater-prefix",
            default="",
            metavar="TEXT",
            help="put before Label Studio's user numbers",
        )
        users.add_argument(
            "--same-raters",
            action="store_true",
            help="its user numbers are those of earlier imports",
        )

    def reshape(self, options: dict[str, Any], grid: Grid, layout: Layout) -> Grid:
        if label_studio.is_export(grid):
            grid, numbered = label_studio.flatten(grid, layout, options["rater_prefix"])
            self._numbered_raters = set() if options["same_raters"] else numbered
            return grid
        self._numbered_raters = set()
        if options["rater_prefix"]:
            raise UserError("--rater-prefix is only for Label Studio's JSON export. Leave it out.")
        raters, criteria = (
            [name.strip() for name in options[flag].split(",") if name.strip()]
            for flag in ("raters", "criteria")
        )
        if not (raters or criteria):
            label_studio.refuse_flat_export(grid, layout)
        self._week_assumed = one_round.lacks_week(grid, layout)
        if self._week_assumed:
            grid = one_round.in_first_week(grid)
        return wide.lengthen(grid, layout, raters, criteria)

    def store(self, name: str, table: Table[RatingRow], **options: Any) -> Outcome:
        refuse_doubtful_raters(name, table.rows, self._numbered_raters)
        doubtful = self._week_assumed and one_round.has_a_round(name)
        is_guessed = not (options["scale"] or Study.objects.filter(name=name).exists())
        outcome = import_ratings(name, table, **options)
        if (
            is_guessed
            and len(table.rows) >= ENOUGH_FOR_A_ZERO
            and all(row.score != 0 for row in table.rows)
        ):
            outcome.notes.append(
                "No score is 0, and the scale is taken to be 0-5. If it is another, give it with "
                "--scale, as in --scale 1-5; undo_import takes a stored import back first."
            )
        if doubtful and any(outcome.added.values()):  # the same file again does no harm
            raise one_round.week_needed(name)
        return outcome
