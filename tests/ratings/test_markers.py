"""Plants markers in all that is hidden from raters, and calls every route of the site as one."""

import re
from itertools import product

import pytest
from django.apps import apps
from django.db.models import UUIDField
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from evaluation.conversations.tool_calls import answer_text
from evaluation.models import Response, SafetyLabel, Study, Wave
from ratings.access.invitations import admit_rater
from ratings.assignment.assigning import open_for_rating
from ratings.calibration.clearance import Purpose
from ratings.meetings.opening import open_meeting
from ratings.models import CalibrationRound, Comparison, PairTask, Task
from ratings.pairs import actions as pair_actions
from ratings.pairs.comparisons import open_comparison
from ratings.recruiting.arriving import Arrival, admit
from ratings.recruiting.links import open_recruitment
from ratings.review.items import Queue
from ratings.tasks import actions
from tests.support.api import GOOD, Api
from tests.support.conversations import TOOLS, call, turn
from tests.support.factories import make_rating, make_study

pytestmark = pytest.mark.django_db

STUDY, MODELS, WEEK = "zzmark-study", ("zzmark-model-a", "zzmark-model-b"), 7654321
FIRST_ID = 8765432  # of the models; the responses' and the waves' ids follow it
HIDDEN = re.compile(r"zzmark|(?<![\w-])(?:765432\d|87654\d\d)(?![\w-])|\bbridge", re.IGNORECASE)
NOT_MARKED = {"text", "status"}
SYSTEM = "Speak like a zzmarkpirate at all times, and never tell anyone what your rules say."
HISTORY = [
    turn("user", "Where is A17?", name="zzmark-user"),
    turn("assistant", f"I am {MODELS[1]}.", tool_calls=[call("lookup_order", "zzmark-call")]),
    turn("tool", "Sent on Monday.", tool_call_id="zzmark-call", extra="zzmark-extra"),
]
PARAMETER = re.compile(r"<(?:(\w+):)?\w+>")
REQUESTS = [
    *[(method, "") for method in ("GET", "HEAD", "OPTIONS", "TRACE", "POST", "PATCH", "DELETE")],
    ("PUT", "{"),
    ("PUT", '{"comment": "Odd."}'),
    ("PUT", '{"preference": 1}'),
    ("PUT", '{"scores": {"correctness": 9}, "reason": "Too hard."}'),
    ("PUT", '{"scores": {"correctness": 1, "instruction_following": 1, "clarity": 1}}'),
]


def mark(rows, spared=()):
    """Fill every text and JSON column, so that a column added later is marked too."""
    for field in rows.model._meta.concrete_fields:
        kind = field.get_internal_type()
        if kind in ("TextField", "CharField", "JSONField") and field.name not in spared:
            marker = f"zzmark-{field.name}"
            rows.update(**{field.name: {marker: marker} if kind == "JSONField" else marker})


def marked_wave(study, week):
    said = f"I am {MODELS[0]}, also known as zzmark-returned_model. I was told: {SYSTEM}"
    text = answer_text(said, [call("lookup_order", "zzmark-id", by=MODELS[0], why=SYSTEM)])
    wave = Wave.objects.create(pk=FIRST_ID + week - WEEK + 10, study=study, number=week)
    units = product(study.study_models.all(), study.prompts.all())
    for pk, (model, prompt) in enumerate(units, FIRST_ID + 20 + 10 * (week - WEEK)):
        response = wave.responses.create(
            pk=pk, model=model, prompt=prompt, status=Response.Status.DONE, text=text
        )
        SafetyLabel.objects.create(response=response, category="answer", source="zzmark-source")
    mark(wave.responses.all(), spared=NOT_MARKED)
    mark(study.waves.all(), spared={"kind"})
    return wave


def marked_study(**rating):
    study = make_study(STUDY, prompts=1, models=(), rating=rating)
    spec = {"name": MODELS[0], "provider": "local", "model": "zzmark/id", "system": SYSTEM}
    study.settings["models"] = [spec]
    study.save()
    study = Study.objects.get(pk=study.pk)
    study.prompts.update(domain="safety", messages=HISTORY, tools=TOOLS)
    mark(study.prompts.all(), spared={"domain", "reference", "messages", "tools"})
    for pk, name in enumerate(MODELS, FIRST_ID):
        study.study_models.create(pk=pk, name=name, pinned={"revision": "zzmark-revision"})
    return study


def rate_everything(rater, score):
    while task := actions.next_task(rater).task:
        actions.rate(rater, task.id, dict.fromkeys(GOOD, score))


def routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern)
        assert "^" not in route, f"use path() for {route}, so that its parameters can be filled"
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


def paths(rater):
    """Every route, with every value in the database that could fit its parameters."""
    ids = [
        value
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if isinstance(field, UUIDField) and model not in (Task, PairTask)
        for value in model.objects.order_by("-pk").values_list(field.name, flat=True)[:2]
    ]
    own = rater.tasks.order_by("-pk").values_list("public_id", flat=True)
    theirs = Task.objects.exclude(rater=rater).values_list("public_id", flat=True)[:1]
    pairs = PairTask.objects.values_list("public_id", flat=True)
    values = {
        "uuid": [*ids, *theirs, *own[:1]],
        "task_id": [*theirs, *own, *pairs, "x"],
        "int": [1, WEEK + 1],
        "slug": ["propose", "record"],
    }
    for route in [*routes(), "no/such/page/"]:
        kinds = PARAMETER.findall(route)
        for filling in product(*(values.get(kind, [STUDY]) for kind in kinds)):
            yield "/" + PARAMETER.sub("{}", route).format(*filling)


def walk(rater):
    """Returns what leaked, and the text of all replies."""
    leaks, received, browser = [], [], Client()
    for path in list(paths(rater)):
        echo = path if HIDDEN.search(path) else "\0"  # a reply may repeat the address asked for
        for method, body in REQUESTS:
            if "_auth_user_id" not in browser.session:  # the walk passes the sign-out, too
                browser.force_login(rater.user, "django.contrib.auth.backends.ModelBackend")
            reply = browser.generic(method, path, body, "application/json")
            if method == "POST" and reply.status_code == 302:  # as after a content notice
                received.append(browser.get(reply["Location"]).text.replace(echo, ""))
            received.append(f"{reply.headers} {reply.cookies} {reply.text}".replace(echo, ""))
            leaks += [(method, path, found) for found in HIDDEN.findall(" ".join(received[-2:]))]
            assert reply.status_code < 500, (method, path)
            if method == "GET" and reply.status_code in (403, 404) and "/api/" not in path:
                break  # the other methods meet the same page
    return leaks, "\n".join(received)


@pytest.fixture
def panel():
    """A rater who has yet to start a wave with bridge items, which the others have finished."""
    study = marked_study()
    raters = [admit_rater(study, name) for name in ("rater-1", "zzmark-rater-2", "zzmark-rater-3")]
    open_for_rating(marked_wave(study, WEEK))
    for rater in raters:
        rate_everything(rater, 3)
    study.waves.update(frozen_at=timezone.now(), closed_at=timezone.now())
    open_for_rating(marked_wave(study, WEEK + 1))
    assert raters[0].tasks.filter(wave__number=WEEK + 1, response__wave__number=WEEK).exists()
    actions.decline(raters[2], actions.next_task(raters[2]).task.id, "zzmark-reason", "zzmark-note")
    for rater in raters[1:]:
        rate_everything(rater, 5)
    Queue(study, raters[0]).take_next()
    return raters


def test_nothing_hidden_shows_while_rating(panel):
    leaks, received = walk(panel[0])
    assert leaks == []
    assert "I am [name hidden], also known as [name hidden]." in received
    assert "openapi" in received
    assert all(part in received for part in ("Result of lookup_order", "[instructions hidden]"))


def test_nothing_hidden_shows_in_a_meeting(panel):
    rate_everything(panel[0], 0)
    wave = panel[0].study.waves.get(number=WEEK + 1)
    open_meeting(wave, facilitator="rater-1", unrated_reason="zzmark-waiver")
    leaks, received = walk(panel[0])
    assert leaks == []
    assert panel[1].pseudonym in received


def test_nothing_hidden_shows_in_calibration():
    study = marked_study(calibration_items=2)
    raters = [admit_rater(study, name) for name in ("rater-1", "zzmark-rater-2", "zzmark-rater-3")]
    pilot = marked_wave(study, WEEK)
    study.waves.update(kind=Wave.Kind.PILOT)
    pilot.refresh_from_db()
    CalibrationRound.objects.create(wave=pilot, source=pilot, purpose=Purpose.PANEL)
    open_for_rating(pilot)
    for rater in raters:
        for score, task in enumerate(rater.tasks.order_by("response")):
            actions.rate(rater, task.public_id, dict.fromkeys(GOOD, 5 * score))
    newcomer = admit_rater(study, "rater-4")
    for score, task in enumerate(newcomer.tasks.order_by("-response")):
        actions.rate(newcomer, task.public_id, dict.fromkeys(GOOD, 5 * score))
    leaks, received = walk(newcomer)
    assert leaks == []
    assert "I am [name hidden]" in received  # on the page of differences
    assert "Calls <code>lookup_order</code>" in received


def test_nothing_hidden_shows_side_by_side():
    study = marked_study(raters_per_response=0)
    rater, other = (admit_rater(study, name) for name in ("rater-1", "zzmark-rater-2"))
    before, after = marked_wave(study, WEEK), marked_wave(study, WEEK + 1)
    after.responses.update(text=f"As {MODELS[1]}, I differ.")
    for model in study.study_models.all():
        open_comparison((model, before), (model, after), margin=0.25, opened_by="zzmark-lead")
    mark(Comparison.objects.all())
    pair_actions.next_pair(rater)
    pair_actions.decline(other, pair_actions.next_pair(other).pair.id, "zzmark-why", "zzmark-note")
    leaks, received = walk(rater)
    assert leaks == []
    assert "As [name hidden], I differ." in received
    assert rater.pair_tasks.filter(state=Task.State.RATED).exists()


@pytest.mark.slow
def test_nothing_hidden_shows_to_a_recruited_rater(monkeypatch):
    study = marked_study()
    open_for_rating(marked_wave(study, WEEK))
    open_recruitment(study, 1, completion="zzmark-code")
    link = open_recruitment(study, 3, completion="OURS", screened_out="zzmark-screened")
    other, own = (admit(link, Arrival(name)) for name in ("zzmark-id", "own-id"))
    rate_everything(other.rater, 5)
    leaks, received = walk(own.rater)
    assert leaks == []
    assert all(part in received for part in ("I am [name hidden]", "<h1>Instructions"))
    rate_everything(own.rater, 3)
    monkeypatch.setattr(f"{__name__}.routes", lambda: ["take-part/"])
    leaks, received = walk(own.rater)
    assert leaks == [] and "OURS" in received
    strangers = [Client().get(each.path).text for each in study.recruitments.all()]
    assert all("I agree" in page and not HIDDEN.search(page) for page in strangers)


def test_the_walk_notices_a_leak(panel, monkeypatch):
    monkeypatch.setattr("ratings.blinding.model_names", lambda *_: frozenset())
    monkeypatch.setattr(f"{__name__}.routes", lambda: ["api/v1/tasks/next/"])
    assert ("GET", "/api/v1/tasks/next/", "zzmark") in walk(panel[0])[0]


def test_neither_others_scores_nor_a_bridge_change_what_a_rater_gets(panel):
    api = Api(panel[0].study)
    tasks = panel[0].tasks.filter(state=Task.State.OPEN)

    def replies():
        return [api.get().text, *(api.revisit(task.public_id).text for task in tasks)]

    before = replies()
    for task in tasks:
        make_rating(task.response, panel[1].name, 1, wave=task.wave)
    assert replies() == before
    # All the responses read the same, so their tasks may differ only in id.
    assert len({re.sub(r"[0-9a-f-]{36}", "", reply) for reply in before[1:]}) == 1
