"""One batch of units between its claim and its record."""

from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event

from evaluation.models import Call
from evaluation.providers import Completion, Failure, Request
from evaluation.providers.interface import Attempts, Provider
from evaluation.running.spending import Charge


@dataclass(eq=False)
class Batch(Attempts):
    """Its thread touches no database: it puts itself in `reports`, to retry or with outcomes."""

    provider: Provider
    stop: Event
    units: list[Call]
    requests: list[Request]
    reports: "SimpleQueue[Batch]"
    charge: Charge | None = None
    lost: bool = False  # the latest attempt may have been billed, though it brought no answer
    outcomes: list[Completion | Failure] | Exception | None = None
    cleared: Event = field(default_factory=Event)

    def ask(self) -> None:
        try:
            self.outcomes = self.provider.complete(self.requests, self.stop, self)
        except Exception as error:  # carried over to the thread that records
            self.outcomes = error
        self.reports.put(self)

    def reply_lost(self) -> None:
        self.lost = True

    def may_retry(self) -> bool:
        self.cleared.clear()
        self.reports.put(self)
        self.cleared.wait()
        return not self.stop.is_set()
