from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.results import read_inputs
from evaluation.common.text import counted
from evaluation.studies.command_line import StudyCommand
from evaluation.tables import write_csv


class Command(StudyCommand):
    help = "Write every value of every measure, automatic, imported or rated, as CSV."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .csv file")

    def run(self, **options: Any) -> None:
        from analysis.outcomes.measures import measure_frame

        frame = measure_frame(read_inputs(self.study)).rename(columns={"prompt": "prompt_id"})
        days = dict(self.study.waves.weekly().values_list("number", "first_day"))
        frame = frame.assign(date=frame["week"].map(days), simulated=self.study.simulated)
        write_csv(options["out"], list(frame.columns), frame.itertuples(index=False, name=None))
        noun = "simulated value" if self.study.simulated else "value"
        self.say(f"Wrote {counted(len(frame), noun)} to {options['out']}.")
