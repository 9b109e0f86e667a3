from typing import Any

from django.core.management import CommandError
from django.core.management.commands import migrate
from django.db import connections
from django.db.migrations.executor import MigrationExecutor

from evaluation.common.errors import UserError
from evaluation.storage.backups import keep_backup
from evaluation.storage.versions import applied_migrations, refuse_newer


class Command(migrate.Command):
    help = "Bring the data up to this version, as every command does. SQLite is backed up first."

    def handle(self, *args: Any, **options: Any) -> None:
        database = connections[options["database"]]
        applied = applied_migrations(database)
        executor = MigrationExecutor(database)
        changes = options["app_label"] or executor.migration_plan(
            executor.loader.graph.leaf_nodes()
        )
        only_looks = options["plan"] or options["check_unapplied"]
        try:
            refuse_newer(applied, "This data")
            if applied and changes and database.vendor == "sqlite" and not only_looks:
                path = keep_backup("before-upgrade")
                self.stderr.write(f"Upgrading the data. It is backed up in {path}.", style_func=str)
        except UserError as error:
            raise CommandError(str(error)) from error
        super().handle(*args, **options)
