"""The data folder, and the secret that lives in it."""

import os
import secrets
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def open_data_folder() -> tuple[Path, str]:
    """Return the data folder and the site's secret, making both on first use."""
    chosen = os.environ.get("DRIFTLINE_HOME") or user_data_path("driftline", appauthor=False)
    folder = Path(chosen).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder, _secret(folder / "secret_key")
    except OSError as error:
        sys.exit(
            f"Cannot use {folder} as the data folder: {error.strerror}. "
            "Set DRIFTLINE_HOME to a folder that you can write to."
        )


def _secret(path: Path) -> str:
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                draft = path.with_suffix(".draft")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text().strip()
