"""Runs in a process of its own, perhaps on the user's Python: so only the standard library.

Arguments: the file, the function, and the seconds after which a call ends itself. One JSON line in
for each call, and one out; the first line out says whether the file could be imported.
"""

from __future__ import annotations

import asyncio
import faulthandler
import importlib.util
import inspect
import json
import os
import queue
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import IO, Any


def main(file: Path, name: str, seconds: float) -> None:
    # The function may print and read: neither must touch the lines.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, lines), daemon=True).start()

    def send(reply: str) -> None:
        replies.write(reply.encode() + b"\n")
        replies.flush()

    loop = asyncio.new_event_loop()  # one for all calls, since a client binds itself to it
    asyncio.set_event_loop(loop)
    try:
        function = _imported(file, name)
        send(json.dumps({"takes": _parameters(function)}))
    except BaseException as error:
        send(_described(error, file))
        return
    while True:
        arguments = json.loads(lines.get())
        # For a call that blocks every thread, when Driftline is no longer there to end it.
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            answer = function(arguments.pop("messages"), **arguments)
            if inspect.isawaitable(answer):
                answer = loop.run_until_complete(answer)
            reply = json.dumps({"answer": answer}, default=_plain)
        except BaseException as error:
            reply = _described(error, file)
        faulthandler.cancel_dump_traceback_later()
        send(reply)


def _listen(requests: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    for line in requests:
        lines.put(line)
    if sys.platform != "win32":  # Driftline has gone, so end with all that the function started
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


def _imported(file: Path, name: str) -> Any:
    sys.argv = [str(file)]
    sys.path.insert(0, str(file.parent))
    spec = importlib.util.spec_from_file_location(file.stem, file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)
    # From the source: a cached copy misses an edit that keeps the size within one second.
    exec(compile(file.read_bytes(), str(file), "exec", dont_inherit=True), vars(module))
    return getattr(module, name)


def _parameters(function: Any) -> list[str]:
    """The names of those after the first."""
    return list(inspect.signature(function).parameters)[1:]


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):  # such as a message from OpenAI's or Anthropic's library
        return value.model_dump(mode="json")
    raise TypeError(f"it returned a {type(value).__name__}; return a text or an assistant message")


def _described(error: BaseException, file: Path) -> str:
    own = [at for at in traceback.extract_tb(error.__traceback__) if at.filename == str(file)]
    place = f" at line {own[-1].lineno}" if own else ""
    return json.dumps({"error": f"{type(error).__name__}{place}: {error}"})


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
