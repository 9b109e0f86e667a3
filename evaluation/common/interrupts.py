"""Ending cleanly on Ctrl-C and on SIGTERM, which is how a service manager stops a command."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import NoReturn


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.exit_status = 128 + number


@dataclass
class HeldSignal:
    received: int = 0


def interruptible() -> AbstractContextManager[None]:
    """Either signal raises Interrupted, so that the block unwinds."""

    def interrupt(number: int, _: object) -> NoReturn:
        raise Interrupted(number)

    return _handling(interrupt)


@contextmanager
def held_signal() -> Iterator[HeldSignal]:
    """Hold the first signal back until the block ends. A second one raises at once."""
    held = HeldSignal()

    def hold(number: int, _: object) -> None:
        if held.received:
            raise Interrupted(number)
        held.received = number

    with _handling(hold):
        yield held
    if held.received:
        raise Interrupted(held.received)


@contextmanager
def _handling(handler: Callable[[int, object], None]) -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {
        number: signal.signal(number, handler)
        for number in (signal.SIGINT, signal.SIGTERM)
        if on_main_thread and signal.getsignal(number) is not signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
