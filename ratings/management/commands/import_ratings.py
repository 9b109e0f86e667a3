from argparse import ArgumentParser
from typing import Any

from evaluation.common.errors import UserError
from evaluation.importing.command import ImportCommand
from evaluation.importing.outcome import Outcome
from evaluation.tables import Table
from evaluation.tables.grid import Grid
from evaluation.tables.layout import Layout
from ratings.importing import label_studio, wide
from ratings.importing.numbered_raters import refuse_doubtful_raters
from ratings.importing.table import RatingRow, import_ratings


class Command(ImportCommand):
    help = (
        "Read ratings from a table with the columns week, model, prompt_id, rater and score, "
        "from a sheet with a column for each rater, or from Label Studio's JSON export."
    )
    brings_ratings = True
    row_type = RatingRow
    _numbered_raters: set[str]  # those of the file who may be namesakes of the study's

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--raters", default="", metavar="A,B,C", help="the columns that hold a rater each"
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
        raters = [name.strip() for name in options["raters"].split(",") if name.strip()]
        if not raters:
            label_studio.refuse_flat_export(grid, layout)
        return wide.lengthen(grid, layout, raters)

    def store(self, name: str, table: Table[RatingRow], **options: Any) -> Outcome:
        refuse_doubtful_raters(name, table.rows, self._numbered_raters)
        return import_ratings(name, table, **options)
