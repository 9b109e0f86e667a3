"""Which version of Driftline wrote a database, told by its migrations."""

import pkgutil
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.recorder import MigrationRecorder

from evaluation.common.errors import UserError
from evaluation.storage.locks import lock

OWN_APPS = ("driftline", "analysis", "ratings", "evaluation")
Migrations = set[tuple[str, str]]


def prepare_database() -> None:
    """So that no command needs a set-up step."""
    applied = applied_migrations(connection)
    refuse_newer(applied, "This data")
    if _known_migrations() - applied:
        with lock("migrate"):
            call_command("migrate", verbosity=0, interactive=False)


def applied_migrations(database: BaseDatabaseWrapper) -> Migrations:
    recorder = MigrationRecorder(database)
    return set(recorder.migration_qs.values_list("app", "name")) if recorder.has_table() else set()


def refuse_newer(applied: Migrations, subject: str) -> None:
    if unknown := sorted(each for each in applied - _known_migrations() if each[0] in OWN_APPS):
        raise UserError(
            f"{subject} was written by a newer Driftline (it has {'.'.join(unknown[0])}), "
            "and was left untouched. Upgrade Driftline to open it."
        )


def _known_migrations() -> Migrations:
    """By file name, since importing them all would slow every command down."""
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
        if module.name[0].isdigit()
    }
