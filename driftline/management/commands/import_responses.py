from typing import Any

from driftline.runs.importing import import_responses
from evaluation.importing.command import ImportCommand
from evaluation.importing.logs.grids import response_rows
from evaluation.importing.outcome import Outcome
from evaluation.importing.responses import ResponseRow
from evaluation.tables import Table


class Command(ImportCommand):
    help = (
        "Read responses from a table with the columns week or date, model, prompt_id, prompt and "
        "response, and score them against any reference. Also reads the logs of promptfoo and "
        "Inspect."
    )
    row_type = ResponseRow
    log_rows = staticmethod(response_rows)

    def store(self, name: str, table: Table[ResponseRow], **options: Any) -> Outcome:
        return import_responses(name, table, **options)
