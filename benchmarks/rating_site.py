"""A served study with raters who work over HTTP as the rating page does."""

import json
import os
import random
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django

from tests.support.site import Site

CRITERIA = ("correctness", "instruction_following", "clarity")
MODELS = ("model-a", "model-b", "model-c")
_WORDS = ("so", "the", "first", "value", "follows", "from", "each", "answer", "therefore", "total")
_OPENING = (
    "## Result\n\n**Note**: $y^3 - \\frac{2}{5}$.\n\n"
    "```python\ndef larger(x, y):\n    return x > y\n```\n\n"
)


def items(size: int) -> list[dict[str, str]]:
    """Distinct responses of 200 words under a heading, a formula and a code block."""

    def words(seed: str, count: int) -> str:
        return " ".join(random.Random(f"{size} {seed}").choices(_WORDS, k=count))

    return [
        {
            "id": f"item-{number}",
            "prompt": words(f"prompt {number // len(MODELS)}", 32),
            "response": _OPENING + words(f"response {number}", 200),
        }
        for number in range(size)
    ]


@contextmanager
def scratch_site(database_url: str = "") -> Iterator[Site]:
    """A site on an empty data folder, which this process's ORM opens too."""
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        os.environ.update(DRIFTLINE_HOME=folder, DJANGO_SETTINGS_MODULE="driftline.settings")
        os.environ["DATABASE_URL"] = site.env["DATABASE_URL"] = database_url
        django.setup()
        from evaluation.storage.versions import prepare_database

        prepare_database()
        yield site


class Browser:
    """One signed-in rater on one connection."""

    def __init__(self, port: int, session: str) -> None:
        csrf = secrets.token_hex(16)
        self.connection = HTTPConnection("127.0.0.1", port, timeout=90)
        self.headers = {
            "Cookie": f"driftline_session={session}; csrftoken={csrf}",
            "X-CSRFToken": csrf,
            "Content-Type": "application/json",
        }

    def send(self, path: str, body: object = None) -> tuple[int, bytes]:
        data = None if body is None else json.dumps(body).encode()
        self.connection.request("PUT" if data else "GET", path, data, self.headers)
        reply = self.connection.getresponse()
        return reply.status, reply.read()

    def next_task(self) -> Any:
        return json.loads(self.send("/api/v1/tasks/next/")[1])["task"]

    def tasks_left(self) -> int:
        return int(json.loads(self.send("/api/v1/tasks/next/")[1])["progress"]["left"])

    def rate(self, task: Any, scores: dict[str, int]) -> tuple[int, bytes]:
        return self.send(f"/api/v1/tasks/{task['id']}/rating/", {"scores": scores})


def seat_raters(site: Site, name: str, size: int, raters: int) -> list[Browser]:
    """Open a wave of `size` responses to a new panel, three raters to a response."""
    from django.test import Client

    from evaluation.models import Prompt, Response
    from ratings.access.invitations import admit_rater
    from ratings.access.sessions import RATER_BACKEND
    from ratings.assignment.assigning import open_for_rating
    from tests.support.factories import make_study

    study, rows = make_study(name, size // len(MODELS), MODELS), items(size)
    prompts, models = list(study.prompts.order_by("pk")), list(study.study_models.all())
    for prompt, row in zip(prompts, rows[:: len(MODELS)], strict=True):
        prompt.text = row["prompt"]
    Prompt.objects.bulk_update(prompts, ["text"], batch_size=200)
    wave = study.waves.create(number=1)
    Response.objects.bulk_create(
        Response(
            wave=wave,
            model=models[number % len(MODELS)],
            prompt=prompts[number // len(MODELS)],
            status=Response.Status.DONE,
            text=row["response"],
        )
        for number, row in enumerate(rows)
    )
    browsers = []
    for number in range(raters):
        client, user = Client(), admit_rater(study, f"rater-{number + 1}").user
        assert user
        client.force_login(user, RATER_BACKEND)
        browsers.append(Browser(site.port, client.cookies["driftline_session"].value))
    open_for_rating(wave)
    return browsers
