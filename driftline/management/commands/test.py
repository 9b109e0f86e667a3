import os
import subprocess
import sys
from pathlib import Path

from django.core.management import BaseCommand

CHECKOUT = Path(__file__).resolve().parents[3]
QUICK_ONLY = ("-m", "not slow")
# A file stays on one worker, so that its browser, server or model starts once.
IN_PARALLEL = (
    "--numprocesses=logical",
    "--maxprocesses=4",
    "--dist=loadfile",
    "--no-loadscope-reorder",
)


def pytest_arguments(given: list[str]) -> list[str]:
    """The defaults go first, so that the caller's own `-m` or `-n` replaces them."""
    paths = {word.partition("::")[0] for word in given}
    files = [path for path in paths if path.endswith(".py") and not path.startswith("-")]
    selection = () if files else QUICK_ONLY
    workers = () if len(files) == 1 else IN_PARALLEL
    return [*selection, *workers, *given]


class Command(BaseCommand):
    help = "Run the quick tests in parallel. Arguments go to pytest: `-m slow` runs the others."

    def run_from_argv(self, argv: list[str]) -> None:
        if not (CHECKOUT / "tests" / "conftest.py").exists():
            sys.exit("The tests come with a checkout: clone it and run `python manage.py test`.")
        # A new process, so that the tests' settings apply and never touch the user's data.
        environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "tests.settings"}
        command = [sys.executable, "-m", "pytest", *pytest_arguments(argv[2:])]
        sys.exit(subprocess.call(command, cwd=CHECKOUT, env=environment))
