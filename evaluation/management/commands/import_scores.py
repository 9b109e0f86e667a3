from argparse import ArgumentParser
from typing import Any

from evaluation.importing.command import ImportCommand
from evaluation.importing.logs.grids import score_rows
from evaluation.importing.outcome import Outcome
from evaluation.importing.scores import ScoreRow, import_scores
from evaluation.tables import Table


class Command(ImportCommand):
    help = (
        "Read your own measures from a table with the columns week or date, model, measure and "
        "value. A row with no prompt_id is the total of one run. Also reads the logs of "
        "promptfoo and Inspect."
    )
    row_type = ScoreRow
    log_rows = staticmethod(score_rows)
    takes_wave = False
    sets_rating = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--lower-is-better",
            action="append",
            metavar="MEASURE",
            help="a fall in this measure is good; repeat it for each one",
        )

    def store_options(self, options: dict[str, Any]) -> dict[str, Any]:
        lower = options["lower_is_better"] or []
        return {"lower_is_better": [lower] if isinstance(lower, str) else lower}

    def store(self, name: str, table: Table[ScoreRow], **options: Any) -> Outcome:
        return import_scores(name, table, **options)
