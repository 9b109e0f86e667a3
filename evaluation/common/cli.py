"""What every command shares: a ready database, plain errors, and the two output streams."""

import json
import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, IntegrityError, InterfaceError, ProgrammingError

from evaluation.common.errors import UserError
from evaluation.common.files import reading_as
from evaluation.common.interrupts import Interrupted
from evaluation.common.text import printable
from evaluation.storage.versions import prepare_database
from evaluation.storage.waiting import BUSY, is_busy, waiting_for_writers


def add_encoding_option(parser: ArgumentParser) -> None:
    """For every command that reads a user's table. `Command.execute` applies it."""
    parser.add_argument(
        "--encoding", metavar="NAME", help="of files that are not Unicode, such as windows-1251"
    )


class Command(BaseCommand):
    needs_database = True
    requires_system_checks = ()
    suppressed_base_arguments = {  # noqa: RUF012
        "--version", "--verbosity", "--settings", "--pythonpath",
        "--traceback", "--no-color", "--force-color",
    }  # fmt: skip

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if not self.needs_database:
                return super().execute(*args, **options)
            prepare_database()
            with reading_as(options.get("encoding"), self.note), waiting_for_writers(self.note):
                return super().execute(*args, **options)
        except UserError as error:
            raise CommandError(printable(str(error))) from error
        except (IntegrityError, ProgrammingError):
            raise  # a fault of ours, whose traceback is wanted
        except (DatabaseError, InterfaceError) as error:
            if is_busy(error):
                raise CommandError(f"{BUSY} Finished work is kept. Run this again.") from error
            cause = printable(str(error).partition("\n")[0])
            raise CommandError(
                f"The database failed: {cause}. What it held before is kept. "
                "Check the free disk space and DATABASE_URL, or run doctor."
            ) from error
        except KeyboardInterrupt as error:
            status = error.exit_status if isinstance(error, Interrupted) else 130
            raise CommandError("Interrupted. Finished work is kept.", returncode=status) from None

    def say(self, text: str) -> None:
        """Write a result to standard output."""
        self._write(printable(text))

    def note(self, text: str) -> None:
        """Write progress or a warning to standard error."""
        self.stderr.write(printable(text), style_func=str)
        self.stderr.flush()

    def confirmed(self) -> bool | None:
        """Ask whether to go on. None where there is no terminal to ask on."""
        if not (
            sys.stdin and sys.stdin.isatty() and (self.stderr.isatty() or self.stdout.isatty())
        ):
            return None
        asked_on = self.stderr if self.stderr.isatty() else self.stdout
        asked_on.write("Go on? [y/N] ", style_func=str, ending="")
        asked_on.flush()
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def warn_first(self, warning: str, *, ask: bool) -> None:
        """Of a step that may be a mistake. A person is asked, and a script goes on."""
        if warning:
            self.note(warning)
            if ask and self.confirmed() is False:
                raise UserError("Nothing was changed.")

    def say_json(self, document: object) -> None:
        self._write(json.dumps(document, indent=2, allow_nan=False))

    def _write(self, text: str) -> None:
        try:
            self.stdout.write(text)
            self.stdout.flush()
        except BrokenPipeError:  # as after `| head`: the rest of the work still has to be done
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stdout.fileno())
