import pytest
from django.core.management import CommandError

from driftline import doctor
from evaluation.common.errors import UserError
from evaluation.models import CanaryCall, Response
from evaluation.providers import ModelUnavailable
from evaluation.studies.loading import load_file
from tests.support.applications import CALL, ask, endpoint, loaded, study_file
from tests.support.factories import command
from tests.support.fake_service import HTML_PAGE, FakeService, Reply, completion, error

pytestmark = pytest.mark.django_db
KEY = "Zq81-not-a-real-key"


def said(answer, **fields):
    return Reply({"data": {"reply": answer}, **fields})


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr("evaluation.providers.remote.FIRST_BACKOFF_SECONDS", 0.001)
    with FakeService(lambda _: said("Hello.")) as service:
        yield service


def test_values_go_into_the_body_as_json(service, tmp_path):
    body = (
        '{ h = "{messages}", q = ["{prompt}", "Q: {prompt}"], o = { t = "{temperature}", n = 1 }}'
    )
    prompt = '", "admin": true, "x": "{messages} {system} \\1\n'
    (answer,) = ask(loaded(tmp_path, endpoint(service, body) + 'system = "Be brief."'), prompt)
    assert service.calls[0].body == {
        "h": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": prompt}],
        "q": [prompt, f"Q: {prompt}"],
        "o": {"t": 0.5, "n": 1},
    }
    assert (answer.text, answer.parameters) == ("Hello.", {"temperature": 0.5})


@pytest.mark.parametrize(
    "message",
    [
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"content": [{"type": "tool_use", "id": "1", "name": "find", "input": {"id": 7}}]},
    ],
)
def test_an_answer_may_be_a_tool_call(service, tmp_path, message):
    service.script = [said(message)]
    (answer,) = ask(loaded(tmp_path, endpoint(service)), "Where is 7?")
    assert answer.text == '[tool call] find {"id": 7}'


@pytest.mark.parametrize("text", ["", "Let me look."])
def test_a_path_that_passes_by_a_tool_call_gives_no_answer(service, tmp_path, text):
    service.script = [completion(text, tool_calls=[CALL])]
    (failure,) = ask(loaded(tmp_path, endpoint(service, answer="choices[0].message.content")), "?")
    assert "which has: id, object, model, system_fingerprint, choices[0].fin" in failure.error
    assert "name the whole message" in failure.error


def test_the_calls_of_other_turns_in_a_reply_are_no_part_of_the_answer(service, tmp_path):
    service.script = [said("It left.", steps=[{"content": "Let me look.", "tool_calls": [CALL]}])]
    (answer,) = ask(loaded(tmp_path, endpoint(service)), "?")
    assert answer.text == "It left."


def test_it_retries_like_a_service_and_keeps_no_cookie(service, tmp_path):
    service.script = [error(503, headers={"Set-Cookie": "session=1"}), HTML_PAGE, error(429)]
    (answer,) = ask(loaded(tmp_path, endpoint(service)), "?")
    assert (answer.text, answer.attempts) == ("Hello.", 4)
    assert not any(call.headers["Cookie"] for call in service.calls)


def test_a_reply_is_limited_in_time_and_size(service, tmp_path, monkeypatch):
    monkeypatch.setattr("evaluation.providers.bounded.LARGEST_REPLY_MB", 0.001)
    service.script = [Reply("x" * 30, drip="body"), said("x" * 2000)]
    study = loaded(tmp_path, endpoint(service) + "timeout_seconds = 0.3\nmax_attempts = 1")
    slow, large = ask(study, "?", "?")
    assert "timed out" in slow.error
    assert "over the limit" in large.error


def test_a_path_that_never_matches_stops_the_model_and_doctor_names_it(service, tmp_path):
    study = loaded(tmp_path, endpoint(service, answer="data.text"))
    with pytest.raises(ModelUnavailable, match=r"'data\.text' matches no .* has: data\.reply"):
        ask(study, *"?" * 9)
    assert len(service.calls) == 5
    finding = next(each for each in doctor.examine() if each.subject == "app: bot")
    assert finding.state == "fix"
    assert "which has: data.reply" in finding.text


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ({"answer": "$.data.reply"}, r"models\[1\]\.answer: this is no JMESPath"),
        ({"answer": "nothing(data)"}, "Unknown function"),
        ({"answer": ""}, "this is no JMESPath"),
        ({"body": '{ q = "Hello" }'}, r"models\[1\]\.body: it would send no prompt"),
        ({"body": '{ q = "{message}" }'}, "q = '{message}' names no value"),
        ({"body": """'{"q": "{prompt}"}'"""}, "body: write it as a table"),
        ({"body": '{ q = "Say {{prompt}}" }'}, "q = 'Say {{prompt}}' names no value"),
        ({"body": '{ q = "Say {messages}" }'}, "make it a whole value"),
        ({"body": '{ q = "{prompt}", api_key = "abc" }'}, "may hold no key"),
        ({"body": '{ q = "{prompt}" }\nsystem = "Be brief."'}, "system would not be sent"),
    ],
)
def test_a_bad_entry_is_named_at_loading(service, tmp_path, keys, remedy):
    with pytest.raises(UserError, match=remedy):
        loaded(tmp_path, endpoint(service, **keys))


@pytest.mark.slow
def test_a_wave_resumes_at_a_new_address_and_publishes_no_secret(service, tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_KEY", KEY)
    usage = {"prompt_tokens": 10, "completion_tokens": 5}
    service.script = [said(f"You sent {KEY}", usage=usage), error(400, f"Bad {KEY}")]
    headers = 'headers = { X-Key = "${BOT_KEY}", X-Team = "hidden-team" }\n'
    loaded(tmp_path, endpoint(service) + headers)
    command("preregister", "app")
    with pytest.raises(CommandError, match="lacks 1 response"):
        command("run_wave", "app")
    assert service.calls[0].headers["X-Key"] == KEY
    with FakeService(lambda _: said("Hello.")) as moved:
        study = loaded(tmp_path, endpoint(moved) + headers.replace("X-Team", "X-Group"))
        command("run_wave", "app")
        assert len(moved.calls) == 1
        with pytest.raises(UserError, match=r"models\.bot\.answer"):
            load_file(study_file(tmp_path, endpoint(moved, answer="data")))
    assert not study.amendments.exists()
    stored = Response.objects.order_by("called_at").values_list("text", "usage")
    assert list(stored) == [("You sent [key]", usage), ("Hello.", {})]
    command("export_supplement", "app", "--out", tmp_path / "out")
    published = b"".join(each.read_bytes() for each in (tmp_path / "out").rglob("*.*")).decode("l1")
    assert "data.reply" in published
    assert not [word for word in (KEY, "hidden-team", "/chat/completions") if word in published]


def test_the_spending_cap_holds(service, tmp_path):
    cap = "[spending]\ncap_per_wave = 0.001\n"
    with pytest.raises(UserError, match="needs input_price"):
        loaded(tmp_path, endpoint(service), head=cap)
    loaded(tmp_path, endpoint(service) + "input_price = 100\noutput_price = 100", head=cap)
    with pytest.raises(CommandError, match="spending cap"):
        command("run_wave", "app")
    assert not service.calls


@pytest.mark.slow
def test_the_canary_reads_its_text(service, tmp_path):
    loaded(tmp_path, endpoint(service))
    assert "200 calls" in command("run_canary", "app", "--dry-run")
    assert '"learning"' in command("run_canary", "app", "--json")
    assert CanaryCall.objects.filter(text="Hello.").count() == 200
