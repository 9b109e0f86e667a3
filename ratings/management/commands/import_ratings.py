from argparse import ArgumentParser
from typing import Any

from evaluation.importing.command import ImportCommand
from evaluation.importing.outcome import Outcome
from evaluation.tables import Table
from evaluation.tables.grid import Grid
from evaluation.tables.layout import Layout
from ratings.importing import label_studio, wide
from ratings.importing.table import RatingRow, import_ratings


class Command(ImportCommand):
    help = (
        "Read ratings from a table with the columns week, model, prompt_id, rater and score, "
        "from a sheet with a column for each rater, or from Label Studio's JSON export."
    )
    row_type = RatingRow

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--raters", default="", metavar="A,B,C", help="the columns that hold a rater each"
        )

    def reshape(self, options: dict[str, Any], grid: Grid, layout: Layout) -> Grid:
        if label_studio.is_export(grid):
            return label_studio.flatten(grid)
        raters = [name.strip() for name in options["raters"].split(",") if name.strip()]
        return wide.lengthen(grid, layout, raters)

    def store(self, name: str, table: Table[RatingRow], **options: Any) -> Outcome:
        return import_ratings(name, table, **options)
