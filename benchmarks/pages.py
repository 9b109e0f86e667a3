"""The queries and CPU of each of the lead's pages, with ten times the ratings.

python -m benchmarks.pages
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from uuid import UUID

import pandas as pd

from benchmarks.analysis import TENFOLD, simulated
from benchmarks.rating_site import scratch_site
from benchmarks.report import Row, print_rows
from tests.support.site import Site

VISITS = 7
PAGES = {
    "A study": "",
    "An alarm's evidence": "alarm/?model=model-2&week=6",
    "Before and after": "compare/?model=model-2&prompt=prompt-1&after=6",
    "Responses": "responses/",
    "A search of them": "responses/?q=answer",
    "This week": "week/",
    "The panel": "panel/",
}


def load(site: Site, name: str, prompts: int) -> None:
    """Ten weeks by three raters, who have a tenth of the last week still to rate on the site."""
    from evaluation.models import Wave
    from ratings.access import invite_rater
    from ratings.assignment.assigning import open_for_rating
    from ratings.models import Rating

    path = simulated(site.home / f"{name}.csv", replace(TENFOLD, prompts=prompts, raters=3))
    table = pd.read_csv(path).assign(response=lambda t: "An answer in week " + t.week.astype(str))
    table.drop(table[table.week == 10].index[::10]).to_csv(path, index=False)
    site.run("import_ratings", name, path, "--simulated")
    for week in range(1, 10):
        site.run("close_wave", name, "--week", week, "--waive", "alpha", "--reason", "simulated")
    wave = Wave.objects.get(study__name=name, number=10)
    Rating.objects.filter(task__wave=wave).update(seconds=30)  # the panel has more to say of these
    for rater in wave.study.raters.all():
        invite_rater(wave.study, rater.name)
    open_for_rating(wave)
    site.run("analyze", name, "--quiet")


def rate_one(name: str) -> None:
    """The rater with most left scores their next task."""
    from django.db.models import Count, Q

    from ratings.models import Rater
    from ratings.tasks.actions import next_task, rate

    left = Count("tasks", filter=Q(tasks__state="open"))
    rater = Rater.objects.filter(study__name=name).alias(left=left).latest("left")
    task = next_task(rater).task
    assert task, "nothing is left to rate"
    rate(rater, UUID(task.id), dict.fromkeys(rater.study.design.rating.criteria, 3))


def visit(lead: Any, name: str, page: str, *, after_write: bool) -> tuple[int, float]:
    """The least of several visits' queries, and of their milliseconds."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    counts, times = [], []
    for _ in range(VISITS):
        if after_write:
            rate_one(name)
        started = time.process_time()
        with CaptureQueriesContext(connection) as queries:
            assert lead.get(f"/studies/{name}/{page}").status_code == 200, page
        times.append(1000 * (time.process_time() - started))
        counts.append(len(queries))
    return min(counts), min(times)


def first_visit(lead: Any, name: str, page: str) -> float:
    """The least milliseconds on a new connection, as each of the server's threads first has."""
    from django.db import connection

    times = []
    for _ in range(3):
        connection.close()
        started = time.process_time()
        assert lead.get(f"/studies/{name}/{page}").status_code == 200, page
        times.append(1000 * (time.process_time() - started))
    return min(times)


def rows(site: Site) -> Iterator[Row]:
    from django.test import Client

    load(site, "small", 240)
    load(site, "large", 2400)
    lead = Client(SERVER_NAME="127.0.0.1")
    lead.post(site.run("invite_lead", "lead").stdout.split()[-1])
    for title in ("This week", "The panel", "A search of them"):
        first, second = (first_visit(lead, name, PAGES[title]) for name in ("small", "large"))
        yield Row(f"{title}, with nothing kept", f"{first:.0f} and {second:.0f} ms")
    for after_write in (False, True):
        for title, page in PAGES.items():
            (few, small), (many, large) = (
                visit(lead, name, page, after_write=after_write) for name in ("small", "large")
            )
            yield Row(
                title + ", just after a rating" * after_write,
                f"{few} and {many} queries; {small:.0f} and {large:.0f} ms, "
                f"{large / small:.1f} times",
                "the same queries, at most 2 times",
                few == many and large <= 2 * small,
            )


if __name__ == "__main__":
    with scratch_site() as running:
        print_rows("The lead's pages", rows(running))
