"""Putting a set of files in place together or not at all, and over nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluation.common.errors import UserError


@contextmanager
def output_folder(folder: Path) -> Iterator[Path]:
    """Yield a draft folder, whose files move to `folder` once the block has succeeded."""
    try:
        target = folder.resolve()
        nearest = next(path for path in (target, *target.parents) if path.exists())
        if not nearest.is_dir():
            raise UserError(f"{nearest} is a file. Give a folder with --out.")
        # On the same file system as the target, so that moving is renaming.
        with TemporaryDirectory(prefix=".driftline-", dir=nearest) as temporary:
            draft = Path(temporary, "draft")
            draft.mkdir()
            yield draft
            if target.exists():
                _move_files(draft, folder)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                draft.rename(target)
    except OSError as error:
        raise UserError(
            f"Cannot write to {folder}: {error.strerror or error}. Give another folder with --out."
        ) from error


def _move_files(draft: Path, folder: Path) -> None:
    names = sorted(file.name for file in draft.iterdir())
    if taken := [name for name in names if os.path.lexists(folder / name)]:
        raise UserError(
            f"{folder} already holds {', '.join(taken)}. Nothing was written. "
            "Give a new folder with --out, or move those files away."
        )
    try:
        for name in names:
            (draft / name).rename(folder / name)
    except BaseException:
        for name in names:
            if not (draft / name).exists():
                (folder / name).unlink(missing_ok=True)
        raise
