"""Each rater's work as CSV: the one file that holds participants' ids."""

from pathlib import Path

from evaluation.common.errors import UserError
from evaluation.models import Study
from evaluation.tables import write_csv
from ratings.work.spent import Work, work_of

COLUMNS = (
    "rater", "name", "participant_id", "session_id", "state", "tasks", "pairs", "untimed_tasks",
    "minutes", "checks", "checks_passed", "pay", "simulated",
)  # fmt: skip


def export_work(study: Study, path: Path, hourly_rate: float | None) -> list[Work]:
    if path.suffix.lower() != ".csv":
        raise UserError(f"{path} is not the name of a CSV file. Give one that ends in .csv.")
    work = work_of(study)
    write_csv(path, COLUMNS, (_row(each, hourly_rate) for each in work))
    return work


def _row(work: Work, hourly_rate: float | None) -> dict[str, object]:
    rater = work.rater
    row: dict[str, object] = {
        "rater": rater.pseudonym,
        "name": rater.name,
        "tasks": work.tasks,
        "pairs": work.pairs,
        "untimed_tasks": work.untimed,
        "minutes": round(work.seconds / 60, 3),
        "pay": work.pay(hourly_rate) if hourly_rate else None,
        "simulated": rater.simulated,
    }
    if person := getattr(rater, "participant", None):
        row |= {
            "name": "",
            "participant_id": person.outside_id,
            "session_id": person.outside_session,
            "state": person.state,
            "checks": person.checks,
            "checks_passed": person.checks_passed,
        }
    return row
