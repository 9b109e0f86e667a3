"""Running model-written code inside bubblewrap, and nowhere else."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from evaluation.scoring.score import Score

PYTHON, PRLIMIT = Path("/usr/bin/python3"), Path("/usr/bin/prlimit")
NOBODY = 65534
MAX_PROCESSES = 16
MAX_FILE_BYTES = 2**20  # for the output too
SCRATCH_BYTES = 16 * 2**20
WALL_FACTOR = 3  # the limit is on CPU time, which a busy machine does not use up; this ends sleep
REMEDY = (
    "On Linux, install bubblewrap 0.8 or later and the system's Python (apt install bubblewrap "
    "python3), allow unprivileged user namespaces, and run rescore."
)

_HARNESS = Path(__file__).with_name("sandbox_script.py")
# Not all of /usr: projects and their data are often kept in /usr/src or /usr/local.
_VISIBLE = ("/usr/bin", "/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/share/zoneinfo")
_SELF_TEST = """
import os, resource, time
assert not os.path.exists({planted!r}), "the host's files are visible"
assert os.readlink("/proc/self/ns/net") != {network!r}, "the network is shared"
assert resource.getrlimit(resource.RLIMIT_AS)[1] > 0, "memory is not limited"
try:
    for _ in range({processes}):
        if os.fork() == 0:
            time.sleep(60)
            os._exit(0)
except BlockingIOError:
    pass
else:
    raise AssertionError("processes are not limited")
"""


def sandbox_problem() -> str:
    """Why code cannot be run safely here, with the remedy. Empty if the self-test passes."""
    if absent := [name for name in ("bwrap", str(PYTHON), str(PRLIMIT)) if not shutil.which(name)]:
        return f"There is no sandbox for code: {absent[0]} was not found. {REMEDY}"
    try:
        network = str(Path("/proc/self/ns/net").readlink())
        with tempfile.NamedTemporaryFile() as planted:
            tests = _SELF_TEST.format(
                planted=planted.name, network=network, processes=MAX_PROCESSES
            )
            result = run_tests("", tests, seconds=10, memory_mb=256)
    except OSError as error:
        result = Score(None, str(error))
    if result.value == 1:
        return ""
    return f"The sandbox for code failed its self-test ({result.note}). {REMEDY}"


def run_tests(code: str, tests: str, *, seconds: int, memory_mb: int) -> Score:
    """1 if the tests ran to their end, 0 if the code failed, None if anything else did.

    Call `sandbox_problem` first.
    """
    token = secrets.token_hex(16)
    job = json.dumps({"code": code, "tests": tests, "token": token}).encode()
    try:
        status, report = _run(_command(seconds, memory_mb), job, seconds * WALL_FACTOR)
    except OSError as error:
        return Score(None, f"The sandbox did not start: {error}. Run rescore.")
    first, *lines = report.splitlines() or ["no reply"]
    if token in lines:
        return Score(1)
    if first.startswith("broken "):
        return Score(
            None,
            f"The tests cannot run: {first.removeprefix('broken ')}. Correct them; they have "
            "only Python's standard library.",
        )
    if "started" not in (first, *lines):
        return Score(None, f"The sandbox did not start: {first}. Run rescore.")
    if status is None or status == 128 + signal.SIGXCPU:
        return Score(0, "ran out of time")
    if failures := [line for line in lines if line.startswith("failed ")]:
        return Score(0, failures[-1].removeprefix("failed "))
    if status < 0 or status == 128 + signal.SIGKILL:
        return Score(None, "The sandbox was killed, perhaps for lack of memory. Run rescore.")
    return Score(0, f"exited with status {status} before the tests ended")


def _run(command: list[str], job: bytes, seconds: int) -> tuple[int | None, str]:
    """The exit status, or None where time ran out, and what was reported."""
    # The limit on processes does not bind root, even in a namespace.
    user: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    # A file and not a pipe, so that the limit on file size bounds what we read.
    with tempfile.TemporaryFile() as report:
        try:
            status = subprocess.run(
                command,
                input=job,
                stdout=report,
                stderr=report,
                timeout=seconds,
                cwd="/",
                env={},  # the sandbox's first process would show our API keys in /proc
                check=False,
                **(user if os.geteuid() == 0 else {}),
            ).returncode
        except subprocess.TimeoutExpired:
            status = None
        report.seek(0)
        return status, report.read(MAX_FILE_BYTES).decode(errors="replace")


def _command(seconds: int, memory_mb: int) -> list[str]:
    words = [
        shutil.which("bwrap") or "bwrap",
        "--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent",
        "--new-session", "--cap-drop", "ALL", "--uid", NOBODY, "--gid", NOBODY,
        "--hostname", "sandbox",
        "--setenv", "PYTHONHASHSEED", 0,  # the order of a set must not change a score
        "--setenv", "MALLOC_ARENA_MAX", 1,  # or each thread reserves 64 MB
        *(word for path in _VISIBLE for word in ("--ro-bind-try", path, path)),
        "--proc", "/proc", "--dev", "/dev", "--size", SCRATCH_BYTES, "--tmpfs", "/tmp",
        "--size", SCRATCH_BYTES, "--tmpfs", "/dev/shm",
        "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp",
        PRLIMIT, f"--cpu={seconds}:{seconds + 1}", f"--as={memory_mb * 2**20}",
        f"--nproc={MAX_PROCESSES}", f"--fsize={MAX_FILE_BYTES}", "--nofile=64", "--core=0", "--",
        PYTHON.resolve(), "-S", "-s", "-B", "-X", "utf8", "-c", _HARNESS.read_text("utf-8"),
    ]  # fmt: skip
    return list(map(str, words))
