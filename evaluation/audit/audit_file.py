"""Reading an audit file, and writing the two that `init_audit` offers."""

from pathlib import Path

from pydantic import Field

from evaluation.audit.schema import AuditDesign, BenchmarkSpec, CheckpointSpec
from evaluation.design.toml_file import read_toml, validate
from evaluation.starter import FOLDER
from evaluation.starter.writing import copy_starters
from evaluation.tables import Problems
from evaluation.tables.lookalikes import refuse_lookalikes


class AuditFile(AuditDesign):
    name: str
    benchmarks: tuple[BenchmarkSpec, ...] = Field(min_length=1)
    checkpoints: tuple[CheckpointSpec, ...] = Field(min_length=1)


def read_audit_file(path: Path) -> tuple[str, AuditDesign]:
    """The audit's name and design, with every path made absolute."""
    file = validate(path, read_toml(path), AuditFile)
    problems = Problems(str(path), "checkpoint")
    lines = ((each.line, number) for number, each in enumerate(file.checkpoints, 1))
    refuse_lookalikes("line", (), lines, problems)
    problems.check()
    settings = file.model_dump(exclude={"name"})

    def beside(name: str) -> Path:
        return (path.parent / Path(name).expanduser()).resolve()

    for entry in settings["benchmarks"]:
        entry["file"] = [str(beside(name)) for name in entry["file"]]
        if entry["dataset"] and beside(entry["dataset"]).is_dir():
            entry["dataset"] = str(beside(entry["dataset"]))
    for entry in settings["checkpoints"]:
        if entry["provider"] == "local" and beside(entry["model"]).is_dir():
            entry["model"] = str(beside(entry["model"]))
    return file.name, AuditDesign.model_validate(settings)


def write_starter_audits(folder: Path) -> list[Path]:
    """Write the small audit and the published one, and return their paths in that order."""
    return copy_starters(folder, [FOLDER / "small.toml", FOLDER / "published.toml"])
