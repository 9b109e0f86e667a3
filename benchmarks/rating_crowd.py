"""Many raters at once, with the server killed in the middle."""

import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from typing import Any

from benchmarks.rating_site import CRITERIA, Browser, seat_raters
from benchmarks.report import Row
from tests.support.site import Site

SECONDS_ALLOWED = 900


class Crowd:
    def __init__(self, ratings_each: int) -> None:
        self.ratings_each = ratings_each
        self.acknowledged: dict[str, dict[str, int]] = {}
        self.statuses: list[int] = []
        self.interrupted: set[str] = set()
        self.deadline = time.monotonic() + SECONDS_ALLOWED

    def work(self, browser: Browser, task: Any) -> None:
        """Rate without a pause, and like the page send a rating again until it is answered."""
        done = 0
        while done < self.ratings_each and time.monotonic() < self.deadline:
            rng = random.Random(task["id"])
            scores = {name: rng.randrange(6) for name in CRITERIA}
            try:
                status, body = browser.rate(task, scores)
            except (OSError, HTTPException):
                self.interrupted.add(task["id"])
                browser.connection.close()
                time.sleep(0.5)
                continue
            self.statuses.append(status)
            if status != 200:
                return
            self.acknowledged[task["id"]] = scores
            task, done = json.loads(body)["task"], done + 1


def crowd_row(site: Site, raters: int, ratings_each: int) -> Row:
    from django.db import connection

    from ratings.models import Rating

    total = raters * ratings_each
    browsers, crowd = (
        seat_raters(site, "crowd", max(720, total // 6 * 3), raters),
        Crowd(ratings_each),
    )
    started = time.monotonic()
    first_tasks = [browser.next_task() for browser in browsers]
    with ThreadPoolExecutor(raters) as pool:
        work = list(map(pool.submit, [crowd.work] * raters, browsers, first_tasks))
        while len(crowd.statuses) < total / 2 and not all(w.done() for w in work):
            time.sleep(0.01)
        site.kill_server()
        site.serve(fresh=True)
        for rater in work:
            rater.result()
    rate = total / (time.monotonic() - started)

    ratings = Rating.objects.filter(task__wave__study__name="crowd")
    stored = [
        (str(task), given) for task, given in ratings.values_list("task__public_id", "scores")
    ]
    copies = Counter(task for task, _ in stored)
    intact = sum(copies[task] == 1 and crowd.acknowledged.get(task) == s for task, s in stored)
    errors = sum(status != 200 for status in crowd.statuses)
    assert errors or crowd.interrupted, "the kill met no request, so it tested nothing"
    return Row(
        f"{raters} raters at once on {connection.display_name}, the server killed once",
        f"{errors} errors; {len(crowd.acknowledged)} acknowledged, {intact} stored once; "
        f"{len(crowd.interrupted)} sent again; {rate:.0f} a second",
        "no 500, each stored once",
        errors == 0 and intact == len(stored) == total,
    )
