"""Which Python files may be run here.

The database never says where code lies. `load_study` writes that into the data folder, which no
backup, import or supplement carries, and only a command on this machine can read it back.
"""

import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from evaluation.design.application_specs import PythonSpec
from evaluation.providers.interface import ModelUnavailable

SITE_MARK = "DRIFTLINE_IS_SITE"  # in the environment of the site, and so of all that it starts


class Permit(NamedTuple):
    file: str
    function: str
    interpreter: str  # empty for Driftline's own


def permit_name(study: str, model: str) -> str:
    return hashlib.sha256(json.dumps([study, model]).encode()).hexdigest()[:16]


def grant(spec: PythonSpec, permit: Permit) -> None:
    path = _path(spec)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(permit._asdict()))
    draft.replace(path)


def permit_for(spec: PythonSpec) -> Permit:
    if os.environ.get(SITE_MARK):
        raise ModelUnavailable("The site runs no function. Use a command, or a worker.")
    try:
        return Permit(**json.loads(_path(spec).read_text()))
    except (OSError, ValueError, TypeError):
        raise ModelUnavailable(
            f"No study file that was loaded here names {spec.function}, so it is not run. If you "
            "trust its code, run load_study on the study file. That is needed after a restore, "
            "and on each machine with a worker."
        ) from None


def revoke_all() -> None:
    if _folder().exists():
        shutil.rmtree(_folder())


def _folder() -> Path:
    return Path(settings.DATA_FOLDER) / "functions"


def _path(spec: PythonSpec) -> Path:
    """Hashed, since both parts come from the database."""
    return _folder() / f"{permit_name(spec.permit, spec.function)}.json"
