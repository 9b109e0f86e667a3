"""The queries and CPU of each of the lead's pages, with ten times the ratings.

python -m benchmarks.pages
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.analysis import TENFOLD, simulated
from benchmarks.rating_site import scratch_site
from benchmarks.report import Row, print_rows
from tests.support.site import Site

VISITS = 7
STUDIES = {"small": 240, "large": 2400}  # prompts
LONGER = ", and so on" * 100  # the panel reads how long the open week's answers are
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
    last = table[table.week == 10].sample(frac=0.9, random_state=0)  # a queue's order is random
    pd.concat([table[table.week < 10], last.assign(response=last.response + LONGER)]).to_csv(
        path, index=False
    )
    site.run("import_ratings", name, path, "--simulated")
    for week in range(1, 10):
        site.run("close_wave", name, "--week", week, "--waive", "alpha", "--reason", "simulated")
    wave = Wave.objects.get(study__name=name, number=10)
    Rating.objects.filter(task__wave=wave).update(seconds=30)  # the panel has more to say of these
    for rater in wave.study.raters.all():
        invite_rater(wave.study, rater.name)
    open_for_rating(wave)
    site.run("analyze", name, "--quiet")


def rate_next(name: str) -> None:
    """Each rater scores their next task."""
    from ratings.models import Rater
    from ratings.tasks.actions import next_task, rate

    for rater in Rater.objects.filter(study__name=name):
        task = next_task(rater).task
        assert task, "nothing is left to rate"
        rate(rater, UUID(task.id), dict.fromkeys(rater.study.design.rating.criteria, 3))


def visit(lead: Any, name: str, page: str, *, after_write: bool) -> tuple[int, float]:
    """Its queries and its milliseconds."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    if after_write:
        rate_next(name)
    started = time.process_time()
    with CaptureQueriesContext(connection) as queries:
        assert lead.get(f"/studies/{name}/{page}").status_code == 200, page
    return len(queries), 1000 * (time.process_time() - started)


def first_visit(lead: Any, name: str, page: str) -> tuple[int, float]:
    """On a new connection, as each of the server's threads first has."""
    from django.db import connection

    connection.close()
    return visit(lead, name, page, after_write=False)


def medians(measure: Callable[[str], tuple[int, float]]) -> NDArray:
    """The two studies take turns. The least would show only the visits that had least to do."""
    return np.median([[measure(name) for name in STUDIES] for _ in range(VISITS)], axis=0)


def rows(site: Site) -> Iterator[Row]:
    from django.test import Client

    for name, prompts in STUDIES.items():
        load(site, name, prompts)
    lead = Client(SERVER_NAME="127.0.0.1")
    lead.post(site.run("invite_lead", "lead").stdout.split()[-1])
    for title in ("This week", "The panel", "A search of them"):
        (_, small), (_, large) = medians(partial(first_visit, lead, page=PAGES[title]))
        result = f"{small:.0f} and {large:.0f} ms, {large / small:.1f} times"
        yield Row(f"{title}, on a new connection", result)
    for after_write in (False, True):
        for title, page in PAGES.items():
            (few, small), (many, large) = medians(
                partial(visit, lead, page=page, after_write=after_write)
            )
            yield Row(
                title + ", just after ratings" * after_write,
                f"{few:.0f} and {many:.0f} queries; {small:.0f} and {large:.0f} ms, "
                f"{large / small:.1f} times",
                "the same queries, at most 2 times",
                bool(few == many and large <= 2 * small),
            )


if __name__ == "__main__":
    with scratch_site() as running:
        print_rows("The lead's pages", rows(running))
