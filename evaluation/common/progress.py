"""Progress on standard error: bars on a terminal, a few plain lines in a log."""

import time
from datetime import timedelta
from typing import Self

from evaluation.common.text import printable

SECONDS_BETWEEN_LINES = 30


class Progress:
    def __init__(self) -> None:
        from rich import progress as bars
        from rich.console import Console

        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bars = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TextColumn("{task.fields[failures]}", style="red"),
            bars.TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
            redirect_stdout=False,
            speed_estimate_period=600,  # a local batch can take minutes
        )
        self._tasks: dict[str, bars.Task] = {}
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_interactive:
            self._bars.stop()

    def note(self, text: str) -> None:
        self._console.print(printable(text), soft_wrap=True)

    def add(self, name: str, total: int) -> None:
        self._bars.add_task(printable(name), total=total, failed=0, failures="")
        self._tasks[name] = self._bars.tasks[-1]

    def advance(self, name: str, answered: int, failed: int) -> None:
        task = self._tasks[name]
        failed_in_all = task.fields["failed"] + failed
        failures = f"({failed_in_all:,} failed)" if failed_in_all else ""
        self._bars.update(
            task.id, advance=answered + failed, failed=failed_in_all, failures=failures
        )
        due = task.finished or time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES
        if due and not self._console.is_interactive:
            self._last_line = time.monotonic()
            left = task.time_remaining
            outlook = f"about {timedelta(seconds=left)} left" if left else ""
            parts = (f"{name}: {task.completed:,.0f}/{task.total:,.0f}", failures, outlook)
            self.note(" ".join(filter(None, parts)))
