"""Writing starter files into a folder of the user's."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from evaluation.common.errors import UserError
from evaluation.starter import FOLDER, starter_prompts
from evaluation.studies.bank import BANK_COLUMNS
from evaluation.tables import write_csv


def write_starter_study(folder: Path, *, panel: bool = True) -> list[Path]:
    """Write the study file, a panel's rubrics and the bank, and return their paths in order."""
    bank = folder / "prompts.csv"
    if panel:
        paths = copy_starters(folder, [FOLDER / "study.toml", FOLDER / "rubrics.toml"], [bank])
    else:
        paths = [folder / "study.toml"]
        (copy,) = copy_starters(folder, [FOLDER / "no_panel.toml"], [*paths, bank])
        copy.rename(paths[0])
    write_csv(bank, BANK_COLUMNS, starter_prompts())
    return [*paths, bank]


def copy_starters(folder: Path, files: list[Path], to_follow: Sequence[Path] = ()) -> list[Path]:
    """Copy the files, unless one of them or of those to follow is there already."""
    copies = [folder / file.name for file in files]
    try:
        if taken := next((path for path in (*copies, *to_follow) if path.exists()), None):
            raise UserError(f"{taken} is there already, and was left alone. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for file, copy in zip(files, copies, strict=True):
            shutil.copyfile(file, copy)
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}. Choose another.") from None
    return copies
