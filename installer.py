"""Keeps a checkout's `.venv` for manage.py: the core first, and each extra when it is needed.

pyproject.toml says what a part holds, and requirements.txt gives the versions.
"""

import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tomllib
import venv
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
REQUIREMENTS = ROOT / "requirements.txt"
PROJECT = ROOT / "pyproject.toml"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLED = VENV / "driftline-installed"  # the fingerprint, then the parts that are complete
INSTALLING = VENV / "driftline-installing"  # what site-packages held before pip began
PARTS = {
    "core": "Driftline's libraries",
    "local": "torch and the other libraries for local models",
    "audit": "the libraries that read benchmarks from the hub",
    "postgres": "the libraries for PostgreSQL and workers",
    "test": "the test tools and every extra",
}


def prepare(arguments: Sequence[str], versions: Sequence[str]) -> None:
    """Install what the command needs before it starts, or exit. `install` ends here."""
    command, *extras = arguments or [""]
    if command != "install":
        extras = ["test"] if command == "test" else []
    if not set(extras) <= set(PARTS):
        sys.exit(f"Write: python manage.py install [{'] ['.join(PARTS)}]")
    try:
        if INSTALLING.exists():
            # A held lock means that the install is still running, and need not hold us up.
            with suppress(sqlite3.OperationalError), _lock(wait=False):
                _undo_unfinished()
        if not _has("core"):
            with _lock():
                _ensure_venv(versions)
        if not all(map(install, extras if extras == ["test"] else ["core", *extras])):
            sys.exit("The install failed; the cause is above. Fix that and run this again.")
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run the command again to finish the install.")
    except (OSError, sqlite3.Error, subprocess.CalledProcessError) as error:
        sys.exit(f"{VENV} could not be prepared: {error}")
    if command == "install":
        sys.exit(0)


def may_add_extras(arguments: Sequence[str]) -> bool:
    """`doctor` and a dry run only look. argparse takes any beginning of a flag for the flag."""
    dry_run = any(word.startswith("--dr") and "--dry-run".startswith(word) for word in arguments)
    return not dry_run and "doctor" not in arguments[:1]


def install(part: str) -> bool:
    """Whether the part is there afterwards. A failure takes back what it added."""
    try:
        if not _has(part):
            with _lock():
                if not _has(part):  # or another process was quicker
                    _add(part)
    except (OSError, sqlite3.Error) as error:
        _say(f"{VENV} cannot be changed: {error}")
    return _has(part)


def _add(part: str) -> None:
    _undo_unfinished()
    _say(f"Installing {PARTS[part]} into .venv. This happens once and can take a few minutes.")
    _write(INSTALLING, [path.name for path in _site_packages()])
    try:
        if _pip("install", *_packages(part)) == 0:
            INSTALLING.unlink()
            _write(INSTALLED, [_fingerprint(), *_parts(), part])
        else:
            _say("pip failed. A conflict can mean no network, or no build for this machine.")
    finally:
        _undo_unfinished()


def _packages(part: str) -> list[str]:
    if part == "test":
        return ["--requirement", str(REQUIREMENTS)]
    project = tomllib.loads(PROJECT.read_text("utf-8"))["project"]
    lists = {"core": project["dependencies"], **project["optional-dependencies"]}
    return ["--constraint", str(REQUIREMENTS), *lists[part]]


def _fingerprint() -> str:
    return hashlib.sha256(REQUIREMENTS.read_bytes() + PROJECT.read_bytes()).hexdigest()


def _parts() -> list[str]:
    lines = INSTALLED.read_text("utf-8").splitlines() if INSTALLED.exists() else []
    return lines[1:] if lines[:1] == [_fingerprint()] and PYTHON.exists() else []


def _has(part: str) -> bool:
    return bool({part, "test"} & set(_parts()))


def _ensure_venv(versions: Sequence[str]) -> None:
    _undo_unfinished()
    with suppress(OSError):
        pip = subprocess.run(_pip_command("--version"), capture_output=True).stdout
        if any(f"(python {version})".encode() in pip for version in versions):
            return
    _say(f"Creating .venv with Python {sys.version.split()[0]}.")
    venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")


def _undo_unfinished() -> None:
    """A killed pip can leave a package that looks installed and lacks files."""
    if not INSTALLING.exists():
        return
    before = INSTALLING.read_text("utf-8").splitlines()
    if added := [path for path in _site_packages() if path.name not in before]:
        _say("Removing what an interrupted install left in .venv.")
    for path in added:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    INSTALLING.unlink()


def _site_packages() -> list[Path]:
    return list(VENV.glob(f"{'Lib' if os.name == 'nt' else 'lib/python*'}/site-packages/*"))


@contextmanager
def _lock(*, wait: bool = True) -> Iterator[None]:
    # SQLite gives a lock that works on every system and dies with its process.
    with closing(sqlite3.connect(ROOT / ".venv.lock", timeout=3600 if wait else 0)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


def _pip_command(*arguments: str) -> list[str]:
    return [str(PYTHON), "-P", "-m", "pip", *arguments]  # -P: nothing from the current folder


def _pip(*arguments: str) -> int:
    # Passed on line by line to standard error: --json stays clean, and progress bars stay whole.
    command = _pip_command(*arguments)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as pip:
        try:
            for line in pip.stdout or ():
                _say(line.rstrip())
            return pip.wait()
        finally:
            pip.kill()  # if we are interrupted, it must not go on writing
            pip.wait()


def _write(path: Path, lines: list[str]) -> None:
    draft = path.with_suffix(".new")
    draft.write_text("\n".join(lines), "utf-8")
    draft.replace(path)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
