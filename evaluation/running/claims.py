"""Claiming units, so that two runs never make one call, and a killed run holds nothing for long."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Self
from uuid import uuid4

from django.db import DatabaseError, connection
from django.db.models import F

from evaluation.models import Call, Reservation, Runner
from evaluation.running.units import claim_unit

BEAT_SECONDS = 1.0
# Counted in the observer's own beats: machines need not agree on the time, and a database that
# stalls for everyone makes no one look dead.
MISSED_BEATS = 5


class Claimant:
    def __init__(self) -> None:
        self.key = uuid4().hex
        self._next_beat = 0.0
        self._silence: dict[tuple[str, int], int] = {}

    def __enter__(self) -> Self:
        self._next_beat = 0
        self.beat()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(DatabaseError):  # the others will find this run dead
            _remove(self.key)

    def claim(self, units: Sequence[Call]) -> bool:
        """True if all were free and are as they were read. Otherwise, roll the transaction back."""
        holders = {unit.claimed_by for unit in units} - {""}
        if holders and Runner.objects.filter(key__in=holders).exists():
            return False
        return all(claim_unit(unit, self.key) for unit in units)

    def beat(self) -> None:
        """Show that this run lives, and remove runs that no longer do. Cheap to call often."""
        if time.monotonic() < self._next_beat:
            return
        if not Runner.objects.filter(key=self.key).update(beats=F("beats") + 1):
            Runner.objects.create(key=self.key)
        others = Runner.objects.exclude(key=self.key).values_list("key", "beats")
        self._silence = {seen: self._silence.get(seen, -1) + 1 for seen in others}
        for (key, _), missed in self._silence.items():
            if missed >= MISSED_BEATS:
                _remove(key)
        self._next_beat = time.monotonic() + BEAT_SECONDS

    @contextmanager
    def beating(self) -> Iterator[None]:
        """Beat from another thread, while this one is busy generating."""
        done = Event()

        def keep_beating() -> None:
            while not done.wait(BEAT_SECONDS):
                with suppress(DatabaseError):
                    self.beat()
            connection.close()

        thread = Thread(target=keep_beating, daemon=True)
        if not connection.in_atomic_block:  # else no other connection sees this run
            thread.start()
        try:
            yield
        finally:
            done.set()
            if thread.is_alive():
                thread.join()


def _remove(key: str) -> None:
    """Its calls in flight stay charged in full: the service may have answered them."""
    Reservation.objects.filter(runner=key).delete()
    Runner.objects.filter(key=key).delete()
