"""The `driftline` command."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "driftline.settings"
    # torch's threads otherwise spin while they wait, which is ruinous on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # so do NumPy's, from its import on
    # Most objects come from imports and last to the end. Searching them for garbage as often as
    # Python does, and again at exit, slows every short command.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # α, on a terminal that lacks it
    from django.core.management import execute_from_command_line

    execute_from_command_line(sys.argv)
