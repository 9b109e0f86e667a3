"""Threads that are used again, since starting one for each call adds up."""

from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

IDLE_SECONDS = 2.0

_Inbox = SimpleQueue[Callable[[], object]]


class DaemonThreads:
    """Unlike with a ThreadPoolExecutor, no task waits for another, and no exit waits for a task."""

    def __init__(self) -> None:
        self._idle: list[_Inbox] = []

    def start(self, task: Callable[[], object]) -> None:
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = SimpleQueue()
            Thread(target=self._serve, args=[inbox], daemon=True).start()
        inbox.put(task)

    def _serve(self, inbox: _Inbox) -> None:
        while True:
            try:
                task = inbox.get(timeout=IDLE_SECONDS)
            except Empty:
                with suppress(ValueError):  # just taken from the list, so a task is on its way
                    self._idle.remove(inbox)
                    return
            else:
                task()
                self._idle.append(inbox)
