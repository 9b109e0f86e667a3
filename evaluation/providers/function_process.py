"""One process that holds the user's function. A hang ends when the process is killed."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

from evaluation.providers.bounded import LARGEST_REPLY_MB, ReplyTooLarge
from evaluation.providers.permits import Permit

_HOST = Path(__file__).with_name("function_host.py")
# By runpy, since a script's own folder would go first on the function's import path.
_START = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "import runpy; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
)
_OURS = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")  # the application may have its own
_SPARE_SECONDS = 5


class FunctionProcess:
    def __init__(self, permit: Permit, seconds: float) -> None:
        python, limit = permit.interpreter or sys.executable, str(seconds + _SPARE_SECONDS)
        self._process = subprocess.Popen(
            [python, "-u", "-c", _START, _HOST, permit.file, permit.function, limit],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(permit.file).parent,
            env={name: value for name, value in os.environ.items() if name not in _OURS},
            start_new_session=True,
        )

    def exchange(self, arguments: object, seconds: float) -> str:
        """The next line, after sending any arguments. After an error, the process has ended."""
        lines: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=lambda: lines.put(self._line_for(arguments)), daemon=True).start()
        try:
            line = lines.get(timeout=seconds)
        except Empty:
            self.end()
            raise TimeoutError(f"timed out after {seconds:g} s, and was ended") from None
        if line.endswith(b"\n"):
            return line.decode(errors="replace")
        self.end()
        if len(line) >= LARGEST_REPLY_MB * 10**6:
            raise ReplyTooLarge(f"The reply is over the limit of {LARGEST_REPLY_MB} MB.")
        raise ChildProcessError(f"ended its process, with exit code {self._process.returncode}")

    def end(self) -> None:
        if self._process.returncode is None:
            with suppress(OSError):
                if sys.platform != "win32":
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            self._process.wait()
        # Closing waits for a read, which a process that left the group could hold up.
        Thread(target=self._close_pipes, daemon=True).start()

    def _line_for(self, arguments: object) -> bytes:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, ValueError):
            if arguments is not None:
                self._process.stdin.write(json.dumps(arguments).encode() + b"\n")
                self._process.stdin.flush()
            return self._process.stdout.readline(LARGEST_REPLY_MB * 10**6)
        return b""

    def _close_pipes(self) -> None:
        for pipe in filter(None, [self._process.stdin, self._process.stdout]):
            with suppress(OSError):
                pipe.close()
