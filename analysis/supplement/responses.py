"""Responses with their automatic scores, as a table that import_responses reads back."""

from pathlib import Path

from analysis.frames.responses import answers_of, response_rows
from evaluation.common.errors import UserError
from evaluation.models import Study
from evaluation.tables import write_csv


def export_responses(study: Study, path: Path) -> int:
    """Write a row per answer of the weekly waves, and return how many."""
    if path.suffix.lower() != ".csv":
        raise UserError(f"{path} is not the name of a CSV file. Give one that ends in .csv.")
    count = answers_of(study).count()
    if not count:
        raise UserError(
            f"The study {study.name!r} has no responses. Run run_wave or import_responses first."
        )
    write_responses(study, path)
    return count


def write_responses(study: Study, path: Path) -> None:
    write_csv(path, *response_rows(study))
