from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.canary.history import history_table
from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.studies.command_line import StudyCommand
from evaluation.tables import write_csv


class Command(StudyCommand):
    help = "Write the canary's verdict on each run of each model, as CSV."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .csv file")

    def run(self, **options: Any) -> None:
        path, table = options["out"], history_table(self.study)
        if path.suffix.lower() != ".csv":
            raise UserError(f"{path} is not the name of a CSV file. Give one that ends in .csv.")
        if not table.rows:
            raise UserError(f"The canary has not run on {self.study.name!r}. Run run_canary first.")
        write_csv(path, list(map(str, table.columns)), table.rows)
        self.say(f"Wrote {counted(len(table.rows), 'run')} to {path}.")
