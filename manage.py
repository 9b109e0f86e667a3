#!/usr/bin/env python3
"""Run a Driftline command from a checkout, on a Python that its libraries support.

Any Python must be able to read this file, even 2.7, so the rest is in installer.py.
"""

import os
import subprocess
import sys

VERSIONS = ("3.11", "3.12", "3.13")  # as requires-python in pyproject.toml
ROOT = os.path.dirname(os.path.abspath(__file__))


def supported_python():
    """The one in .venv, or else one from the PATH. Each is run, since a pyenv shim may fail."""
    folders = os.environ.get("PATH", "").split(os.pathsep)
    names = ["python" + version for version in VERSIONS] + ["python3", "python"]
    pythons = [os.path.join(ROOT, ".venv", folder, "python") for folder in ("bin", "Scripts")]
    pythons += [os.path.join(folder, name) for name in names for folder in folders if folder]
    check = "import ensurepip, sqlite3, sys; assert '%d.%d' % sys.version_info[:2] in sys.argv"
    with open(os.devnull, "w") as nowhere:
        for python in pythons:
            command = [python, "-I", "-c", check] + list(VERSIONS)
            try:
                if subprocess.call(command, stdout=nowhere, stderr=nowhere) == 0:
                    return python
            except OSError:
                continue
    return None


def run_with(python):
    command = [python, __file__] + sys.argv[1:]
    if os.name == "nt":  # exec on Windows returns to the shell before the command ends
        sys.exit(subprocess.call(command))
    os.execv(python, command)


def main():
    version = "%d.%d" % sys.version_info[:2]
    if version not in VERSIONS:
        advice = "Driftline needs Python %s to %s, and this is %s. Install %s and run this again."
        python = supported_python()
        if not python:
            sys.exit(advice % (VERSIONS[0], VERSIONS[-1], version, VERSIONS[-1]))
        run_with(python)

    import installer

    installer.prepare(sys.argv[1:], VERSIONS)
    if os.path.realpath(sys.prefix) != os.path.realpath(installer.VENV):
        run_with(str(installer.PYTHON))

    from driftline.console import main as run_command
    from evaluation.common import extras

    if installer.may_add_extras(sys.argv[1:]):
        extras.install_with(installer.install)
    run_command()


if __name__ == "__main__":
    main()
