"""Comments and reasons as CSV."""

from pathlib import Path

from analysis.comments.reading import Remark, remarks_of
from evaluation.common.errors import UserError
from evaluation.models import Study, Wave
from evaluation.tables import write_csv

COLUMNS = (
    "week",
    "pilot",
    "rater",
    "model",
    "prompt_id",
    "response_week",
    "kind",
    "text",
    "task_state",
    "written_at",
    "simulated",
    "comparison",
)


def export_comments(study: Study, path: Path) -> list[Remark]:
    """Write a row for each comment and reason, oldest first, and return them."""
    if path.suffix.lower() != ".csv":
        raise UserError(f"{path} is not the name of a CSV file. Give one that ends in .csv.")
    remarks = remarks_of(study)
    write_csv(path, COLUMNS, comment_rows(study, remarks))
    return remarks


def comment_rows(study: Study, remarks: list[Remark]) -> list[dict[str, object]]:
    return [
        {
            "week": remark.wave.number if remark.wave.kind == Wave.Kind.WEEKLY else None,
            "pilot": remark.wave.number if remark.wave.kind == Wave.Kind.PILOT else None,
            "rater": remark.rater.pseudonym,
            "model": remark.model,
            "prompt_id": remark.prompt.key,
            "response_week": remark.response_week,
            "kind": remark.kind,
            "text": remark.text,
            "task_state": remark.task_state,
            "written_at": remark.written_at.isoformat(timespec="seconds"),
            "simulated": study.simulated,
            "comparison": remark.comparison,
        }
        for remark in reversed(remarks)
    ]
