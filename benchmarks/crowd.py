"""Recruited participants fill a wave over HTTP, while some are careless and some leave."""

import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from typing import Any

from benchmarks.rating_site import scratch_site
from benchmarks.report import Row, print_rows

PEOPLE, AT_ONCE, BATCH, CHECKS = 200, 8, 8, 6
PROMPTS, MODELS, SEATS = 140, ("model-a", "model-b", "model-c"), 3
NOISE, LENIENCY, LAPSES = 0.7, 0.3, 0.02  # of a careful person, on the scale 0-5


def answer(quality: int, number: int) -> str:
    return f"Answer {number} deserves {quality}"


def open_link() -> Any:
    from evaluation.models import Response
    from ratings.assignment.assigning import open_for_rating
    from ratings.recruiting.links import open_recruitment
    from tests.support.factories import make_study, make_wave

    checks = [
        {"prompt_id": f"p{n}", "response": answer(quality, n), "scores": passing}
        for n, (quality, passing) in enumerate([(0, [0, 1]), (5, [4, 5])] * (CHECKS // 2))
    ]
    study = make_study(
        "crowd",
        PROMPTS,
        MODELS,
        rating={"criteria": ["correctness"], "raters_per_response": SEATS},
        recruiting={"consent": "I agree.", "batch_size": BATCH, "checks": checks},
    )
    wave, rng = make_wave(study), random.Random(0)
    responses = list(wave.responses.order_by("pk"))
    for number, response in enumerate(responses):
        response.text = answer(rng.randrange(6), number)
    Response.objects.bulk_update(responses, ["text"])
    open_for_rating(wave)
    return open_recruitment(study, PEOPLE)


def score(name: str, text: str) -> int:
    """Half of the careless press one key throughout, and half press any."""
    person, item = random.Random(name), random.Random(f"{name} {text}")
    if name.startswith("careless"):
        return (person if int(name.partition("-")[2]) % 2 else item).randrange(6)
    if item.random() < LAPSES:
        return item.randrange(6)
    seen = int(text.split()[-1]) + person.gauss(0, LENIENCY) + item.gauss(0, NOISE)
    return min(5, max(0, round(seen)))


class Visitor:
    """One person's browser, which notes the status of every reply."""

    def __init__(self, port: int, statuses: list[int]) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=90)
        self.cookies, self.statuses = SimpleCookie(), statuses

    def send(self, method: str, path: str, body: str | None = None) -> bytes:
        held = {name: cookie.value for name, cookie in self.cookies.items()}
        kind = "x-www-form-urlencoded" if method == "POST" else "json"
        headers = {
            "Cookie": "; ".join(map("=".join, held.items())),
            "X-CSRFToken": held.get("csrftoken", ""),
            "Content-Type": f"application/{kind}",
        }
        self.connection.request(method, path, body, headers)
        reply = self.connection.getresponse()
        self.statuses.append(reply.status)
        for cookie in reply.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return reply.read()


def take_part(port: int, path: str, statuses: list[int], name: str) -> None:
    browser, link = Visitor(port, statuses), f"{path}?PROLIFIC_PID={name}"
    with closing(browser.connection):
        if b'name="consent"' in browser.send("GET", link):
            browser.send("POST", link, "consent=yes")
        if "driftline_session" not in browser.cookies:
            return  # no work is left
        reply = json.loads(browser.send("GET", "/api/v1/tasks/next/"))
        while task := reply.get("task"):
            if name.startswith("leaver") and reply["progress"]["done"] >= reply["progress"]["left"]:
                return
            body = json.dumps({"scores": {"correctness": score(name, task["response"])}})
            reply = json.loads(browser.send("PUT", f"/api/v1/tasks/{task['id']}/rating/", body))
        browser.send("GET", "/take-part/")


def let_holds_lapse(link: Any) -> None:
    """In place of waiting for `hold_minutes`."""
    from django.db.models import F

    from ratings.models import Task

    hold = timedelta(minutes=link.study.design.recruiting.hold_minutes)
    gone = link.participants.filter(state="working")
    Task.objects.filter(rater__participant__in=gone).update(shown_at=F("shown_at") - hold)
    gone.update(state_since=F("state_since") - hold)


def rows(link: Any, statuses: list[int]) -> list[Row]:
    wave = link.study.waves.weekly().get()
    held = wave.tasks.filter(state__in=["open", "rated"])
    seats = list(held.values_list("response", "seat"))
    surplus = sum(max(0, n - SEATS) for n in Counter(pk for pk, _ in seats).values())
    twice = len(seats) - len(set(seats)) + surplus
    rated, wanted = held.filter(state="rated").count(), PROMPTS * len(MODELS) * SEATS
    errors = sum(status >= 400 for status in statuses)

    def left_out(kind: str) -> tuple[str, float]:
        people = link.participants.filter(outside_id__startswith=kind)
        out, all_ = people.filter(failed_checks=True).count(), people.count()
        return f"{out} of {all_}, {out / all_:.1%}", out / all_

    (careless, caught), (careful, wronged) = left_out("careless"), left_out("careful")
    return [
        Row("Admitted, until no work was left", f"{link.participants.count()} of {PEOPLE}"),
        Row("Seats rated", f"{rated:,} of {wanted:,}", "all", rated == wanted),
        Row("Errors", f"{errors} in {len(statuses):,} requests", "no 500", not errors),
        Row("Seats held twice", str(twice), "none", not twice),
        Row("Careless people left out", careless, "at least 90%", caught >= 0.9),
        Row("Careful people left out", careful, "at most 5%", wronged <= 0.05),
    ]


def main() -> None:
    tenth = PEOPLE // 10
    kinds = ["careless"] * tenth + ["leaver"] * tenth + ["careful"] * (PEOPLE - 2 * tenth)
    names = [f"{kind}-{number}" for number, kind in enumerate(kinds)]
    early, late = names[: -2 * tenth], names[-2 * tenth :]
    random.Random(0).shuffle(early)
    statuses: list[int] = []
    with scratch_site() as site:
        link = open_link()
        site.serve()
        for group in (early, late):
            with ThreadPoolExecutor(AT_ONCE) as pool:
                list(pool.map(partial(take_part, site.port, link.path, statuses), group))
            let_holds_lapse(link)
        print_rows("Recruited raters", rows(link, statuses))


if __name__ == "__main__":
    main()
