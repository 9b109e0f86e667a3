"""Running a command in a fork of a process that has the large libraries imported already.

It is still a process of its own, with its own settings and database connection.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection

_context = multiprocessing.get_context("forkserver")
# None of these reads a variable that tests change, or Django's settings.
_context.set_forkserver_preload([
    __name__, "django.db.models", "django.test", "django.core.management.commands.migrate",
    "django.contrib.auth.hashers", "pydantic", "evaluation.design.schema", "httpx2",
    "pandas", "scipy.stats", "ruptures", "statsmodels.api", "matplotlib.figure",
    "docx", "typst", "rich.progress", "jsonschema", "chardet", "psycopg", "procrastinate",
])  # fmt: skip


class Fork:
    """A command's process, with as much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, env, stdout=None, stderr=None):
        self.args = arguments
        (self.stdout, output), (self.stderr, errors) = _stream(stdout), _stream(stderr)
        ends = {number: end for number, end in ((1, output), (2, errors)) if end}
        self._process = _context.Process(target=_run, args=(arguments, env, ends))
        self._process.start()
        self.pid = self._process.pid
        for end in ends.values():
            end.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def communicate(self, timeout=None):
        with ThreadPoolExecutor() as readers:
            texts = readers.map(_read, (self.stdout, self.stderr))
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return tuple(texts)

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


def _stream(choice):
    """The end that the test reads and the end that the command writes, where there is one."""
    if choice == subprocess.PIPE:
        reading, writing = os.pipe()
        return os.fdopen(reading), Connection(writing)
    if choice == subprocess.DEVNULL:
        return None, Connection(os.open(os.devnull, os.O_WRONLY))
    assert choice is None, "a fork writes to PIPE or DEVNULL"
    return None, None


def _read(stream):
    if stream is None:
        return None
    with stream:
        return stream.read()


def _run(arguments, env, ends):
    gc.freeze()  # a collection would copy every page of the libraries
    for number, end in ends.items():
        os.dup2(end.fileno(), number)
        end.close()
    # Made anew, since a stream remembers whether its file could seek.
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["driftline", *arguments]
    from driftline.console import main

    main()
