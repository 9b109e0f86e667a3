"""A backup: a zip file of the data as one SQLite database, with the site's secret."""

import json
import os
import shutil
import zipfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib.auth import get_user_model
from django.db import DatabaseError, connection, connections
from django.utils import timezone

from evaluation.common.errors import UserError
from evaluation.models import Audit, Study
from evaluation.providers.permits import revoke_all
from evaluation.storage.copying import migrate_file, replace_contents, sqlite_file
from evaluation.storage.snapshots import one_snapshot
from evaluation.storage.versions import applied_migrations, refuse_newer

FORMAT = 1
MANIFEST, DATABASE, SECRET = "manifest.json", "driftline.sqlite3", "secret_key"
MAX_SMALL_MEMBER_BYTES = 2**16


def write_backup(path: Path, *, force: bool = False) -> None:
    """The file appears only once it is whole. Raters can work meanwhile."""
    if os.path.lexists(path) and not (force and _is_backup(path)):
        raise UserError(f"{path} exists. Give another name; --force replaces an earlier backup.")
    manifest = {"driftline_backup": FORMAT, "written_at": timezone.now().isoformat()}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".driftline-", dir=path.parent) as folder:
            copy, draft = Path(folder, DATABASE), Path(folder, "draft")
            _copy_database(copy)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
                    archive.writestr(MANIFEST, json.dumps(manifest))
                    archive.writestr(SECRET, settings.SECRET_KEY)
                    archive.write(copy, DATABASE)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except (OSError, DatabaseError) as error:
        raise UserError(
            f"No backup was written to {path}: {getattr(error, 'strerror', None) or error}. "
            "It needs a folder that you can write to, with room for twice the data."
        ) from error


def keep_backup(occasion: str) -> Path:
    """In the data folder, before a step that rewrites the data."""
    path = settings.DATA_FOLDER / "backups" / f"{occasion}-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    write_backup(path)
    return path


def restore_backup(path: Path, *, force: bool = False) -> Path | None:
    """All or nothing. Returns the backup that it kept of the data that it replaced, if any."""
    occupied = any(model.objects.exists() for model in (Study, Audit, get_user_model()))
    if occupied and not force:
        raise UserError(
            "This site already has data. Restore into a new DRIFTLINE_HOME or an empty database, "
            "or give --force to replace all of it; a backup of it is kept."
        )
    try:
        with TemporaryDirectory(prefix=".driftline-", dir=settings.DATA_FOLDER) as name:
            folder = Path(name)
            _unpack(path, folder)
            with sqlite_file(folder / DATABASE) as file:
                if not (applied := applied_migrations(file)):
                    raise UserError(f"{path} holds no Driftline data. Give another backup.")
                refuse_newer(applied, str(path))
                migrate_file(file)
                kept = keep_backup("before-restore") if occupied else None
                revoke_all()  # the backup's studies must not inherit the right to run code
                replace_contents(connections["default"], file)
            (folder / SECRET).chmod(0o600)
            (folder / SECRET).replace(settings.DATA_FOLDER / SECRET)
    except (OSError, DatabaseError) as error:
        raise UserError(
            f"{path} was not restored: {getattr(error, 'strerror', None) or error}. "
            "Check the path and the free disk space. The data is as it was."
        ) from error
    return kept


def _copy_database(path: Path) -> None:
    with sqlite_file(path) as file:
        if connection.vendor == "sqlite":  # page by page, which is a snapshot of any version
            replace_contents(file, connections["default"])
            return
        migrate_file(file)
        with one_snapshot():
            replace_contents(file, connections["default"])


def _is_backup(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return {MANIFEST, DATABASE} <= set(archive.namelist())


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            with archive.open(MANIFEST) as manifest:
                version = json.loads(manifest.read(MAX_SMALL_MEMBER_BYTES))["driftline_backup"]
            if version > FORMAT:
                raise UserError(f"{path} was written by a newer Driftline. Upgrade to restore it.")
            size = sum(archive.getinfo(name).file_size for name in (DATABASE, SECRET))
            if 2 * size > shutil.disk_usage(folder).free:
                raise UserError(
                    f"Restoring {path} needs {2 * size / 2**20:,.0f} MB free in "
                    f"{settings.DATA_FOLDER}. Make room. The data is as it was."
                )
            archive.extractall(folder, [DATABASE, SECRET])
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{path} is damaged, or is not a file that backup wrote. Give another backup."
        ) from error
