"""Many raters on PostgreSQL, several workers, and a command's start (Linux).

python -m benchmarks.operating
"""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.analysis import TENFOLD, simulated
from benchmarks.costs import cost_of
from benchmarks.rating_crowd import crowd_row
from benchmarks.rating_site import scratch_site
from benchmarks.report import Row, print_rows
from tests.support.fake_service import FakeService
from tests.support.postgres import Postgres, query
from tests.support.site import Site, load_study, wait_until

DRIFTLINE: list[str | Path] = [sys.executable, "-m", "driftline"]
CALLS_PER_WORKER, LATENCY, STARTS = 160, 1.0, 5


def start_rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.env["DJANGO_SETTINGS_MODULE"] = "driftline.settings"
        table = simulated(site.home / "ratings.csv", replace(TENFOLD, prompts=240, raters=3))
        site.run("import_ratings", "s", table)
        for week in range(1, 10):
            waiver = ("--waive", "alpha", "--reason", "simulated")
            site.run("close_wave", "s", "--week", week, *waiver)
        bare: list[str | Path] = [sys.executable, "-c", "import django; django.setup()"]
        pairs = [
            [cost_of(each, site.env).seconds for each in ([*DRIFTLINE, "wave_status", "s"], bare)]
            for _ in range(STARTS)
        ]
    status, setup = (min(times) for times in zip(*pairs, strict=True))
    yield Row(
        "`wave_status` in week 10, against a bare `django.setup()`",
        f"{status:.2f} s; {status / setup:.2f} times {setup:.2f} s",
        "at most 1.5 times the CPU",
        status <= 1.5 * setup,
    )


def calls_a_second(postgres: Postgres, workers: int) -> float:
    """From the first call's arrival to the last answer, with the workers already waiting."""
    calls = CALLS_PER_WORKER * workers
    with (
        TemporaryDirectory() as folder,
        Site(Path(folder, "home")) as site,
        FakeService(latency=LATENCY) as service,
    ):
        url = site.env["DATABASE_URL"] = postgres.new_database()
        load_study(site, service.toml("a"), calls)
        for _ in range(workers):
            site.start("worker", "--queue", "api", fresh=True, stderr=subprocess.DEVNULL)
        wait_until(lambda: len(query(url, "SELECT id FROM procrastinate_workers")) == workers)
        site.run("run_wave", "weekly", "--queue")
        wait_until(lambda: not query(url, "SELECT id FROM procrastinate_jobs"), 600, pause=1)
        assert len(service.calls) == calls
    return calls / (service.calls[-1].received_at + LATENCY - service.calls[0].received_at)


def rows() -> Iterator[Row]:
    yield from start_rows()
    with Postgres() as postgres:
        one, four = (calls_a_second(postgres, workers) for workers in (1, 4))
        yield Row(
            "Four API workers against one, at 1 s latency",
            f"{four:.1f} calls a second; {four / one:.2f} times {one:.1f}",
            "at least 3.5 times",
            four >= 3.5 * one,
        )
        with scratch_site(postgres.new_database()) as site:
            site.serve(fresh=True)
            yield crowd_row(site, raters=200, ratings_each=100)


if __name__ == "__main__":
    print_rows("Operating", rows())
