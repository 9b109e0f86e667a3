"""Conversations and tool calls, from the bank or an import to the supplement."""

import csv
import json
from uuid import uuid4

import pytest
from django.core.management import CommandError

from analysis.supplement.verify import verify_supplement
from evaluation.models import Prompt, Response
from evaluation.running.costs import worst_case
from evaluation.waves.collecting import response_job
from tests.support.conversations import ASKS, CALLS, HISTORY, LINE, TOOLS, call, jsonl, turn
from tests.support.factories import command
from tests.support.fake_service import FakeService, completion

pytestmark = pytest.mark.django_db


def calling(name, **arguments):
    def answer(_):
        made = call(name, uuid4().hex, **arguments)
        return completion(None, finish_reason="tool_calls", tool_calls=[made])

    return answer


@pytest.fixture
def service():
    with FakeService(calling("lookup_order", order_id="A17")) as running:
        yield running


def write_study(folder, service, count=1, **keys):
    rows = [
        {"messages": [*HISTORY, turn("user", f"And {n}?")], "tools": TOOLS} for n in range(count)
    ]
    jsonl(folder / "bank.jsonl", *rows)
    head = 'name = "bot"\nprompts = "bank.jsonl"\n[rating]\nraters_per_response = 0\n'
    (folder / "study.toml").write_text(head + service.toml("a", **{"system": "Be brief."} | keys))
    return folder / "study.toml"


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_another_tool_is_a_change_and_another_id_is_not(service, tmp_path):
    command("load_study", write_study(tmp_path, service, 30))
    command("run_wave", "bot")
    body = service.calls[0].body
    assert (body["messages"][:-1], body["tools"]) == (
        [turn("system", "Be brief."), *HISTORY],
        TOOLS,
    )
    command("run_wave", "bot", "--week", 2)
    assert set(Response.objects.values_list("text", flat=True)) == {LINE}
    assert len({each.tool_calls[0]["id"] for each in Response.objects.all()}) == 60
    command("analyze", "bot", "--fail-on-alarm")

    service.answer = calling("delete_account")
    command("run_wave", "bot", "--week", 3)
    with pytest.raises(CommandError, match="a changed in week 3"):
        command("analyze", "bot", "--fail-on-alarm")

    command("export_supplement", "bot", "--out", out := tmp_path / "supplement")
    assert verify_supplement(out).differences == []
    assert json.loads(rows_of(out / "S1_prompt_bank.csv")[0]["tools"]) == TOOLS
    s4 = json.loads((out / "S4_parameters.json").read_text())
    assert s4["models"][0]["system"] == "Be brief."
    assert s4["calls"][-1]["tool_calls"][0]["function"]["name"] == "delete_account"

    command("import_responses", "copy", out / "responses.csv")
    fields = (
        "wave__number",
        "prompt__key",
        "prompt__messages",
        "prompt__tools",
        "text",
        "tool_calls",
    )
    first, copy = (
        list(Response.objects.filter(wave__study__name=name).order_by(*fields[:2]).values(*fields))
        for name in ("bot", "copy")
    )
    assert first == copy

    bank = out / "S1_prompt_bank.csv"
    bank.write_bytes(bank.read_bytes().replace(b"delete_account", b"close_account"))
    assert any("bank's hash" in said for said in verify_supplement(out).differences)


def test_the_system_text_is_paid_for_and_guarded(service, tmp_path):
    command("load_study", write_study(tmp_path, service, system="x" * 4000))
    command("run_wave", "bot")
    response = Response.objects.get()
    assert (response.text, response.content) == (LINE, "")
    job = response_job(response.wave, response.model, response.wave.study.design.models[0])
    body = service.calls[0].body
    assert worst_case(job.request(response)).input > len(
        json.dumps([body["messages"], body["tools"]])
    )
    with pytest.raises(CommandError, match=r"models\.a\.system: from"):
        command("load_study", write_study(tmp_path, service))
    with pytest.raises(CommandError, match="tools in extra_body"):
        command("load_study", write_study(tmp_path, service, extra_body={"tools": []}))


@pytest.mark.slow
def test_the_canary_sends_the_system_text(service, tmp_path):
    service.answer = lambda _: "A"
    command("load_study", write_study(tmp_path, service))
    command("run_canary", "bot")
    assert {each.body["messages"][0]["content"] for each in service.calls} == {"Be brief."}


@pytest.mark.parametrize(
    "row",
    [
        {"messages": ASKS, "tool_calls": CALLS["tool_calls"]},
        {"messages": [*ASKS, CALLS]},
        {"messages": ASKS, "response": CALLS},
        {"prompt": json.dumps(ASKS), "response": LINE},
    ],
)
def test_an_import_understands_each_way_to_give_a_call(tmp_path, row):
    file = jsonl(tmp_path / "log.jsonl", {"week": 1, "model": "a", **row})
    for _ in range(2):
        command("import_responses", "log", file)
    response = Response.objects.get()
    assert (response.text, response.prompt.messages) == (LINE, ASKS)
    assert response.tool_calls[0]["function"] == CALLS["tool_calls"][0]["function"]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"messages": ASKS}, "there is no answer"),
        ({"messages": [*ASKS, CALLS], "response": "Hello"}, "is not the response"),
        ({"messages": ASKS, "response": LINE, "tool_calls": [call("f")]}, "different calls"),
        ({"messages": ASKS, "tool_calls": [{"id": "1"}]}, "without a name"),
    ],
)
def test_an_import_refuses_what_it_would_have_to_guess(tmp_path, row, said):
    with pytest.raises(CommandError, match=f"line 1: .*{said}"):
        command(
            "import_responses", "log", jsonl(tmp_path / "a.jsonl", {"week": 1, "model": "a", **row})
        )
    assert not Prompt.objects.exists()
