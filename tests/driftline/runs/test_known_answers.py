"""Every reply in tests/data/answers.json, through the command that meets it."""

import re
from contextlib import suppress

import pytest
from django.core.management import CommandError

from evaluation.audit.stated import stated_answer
from evaluation.models import AutomaticScore, Judgment, Response, SafetyLabel, Trace
from evaluation.scoring.sandbox import sandbox_problem
from evaluation.tables import write_csv
from ratings.blinding import blind_response
from tests.support.answers import CASES
from tests.support.factories import command
from tests.support.fake_service import FakeService, Reply

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]
COLUMNS = ("prompt_id", "prompt", "domain", "reference", "tests", "schema")
DOMAINS = {"token_f1": "factual_qa", "safety_category": "safety", "service": "safety"}
OPTIONS = ["apple", "pear", "plum", "pear tart"]


def numbered(keep):
    return {n: case for n, case in enumerate(CASES) if keep(case)}


VERDICTS = numbered(lambda case: case["check"] == "verdict")
QUOTAS = numbered(lambda case: case["kind"] == "service_429")
AUDITED = numbered(lambda case: case["route"] == "run_audit")
IMPORTED = numbered(lambda case: case["route"] == "import_responses")
COLLECTED = numbered(lambda case: True).keys() - {*VERDICTS, *QUOTAS, *AUDITED, *IMPORTED}


def known_reply(call):
    reply = CASES[int(re.search(r"Case (\d+)", call.prompt)[1])]["response"]
    return reply if isinstance(reply, str) else Reply(reply, reply["status"])


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr("evaluation.providers.remote.FIRST_BACKOFF_SECONDS", 0.001)
    with FakeService(known_reply) as running:
        yield running


def prompt_row(n):
    check, reference = CASES[n]["check"], CASES[n]["reference"]
    column = {"pass@1": "tests", "json_schema": "schema"}.get(check, "reference")
    given = [reference * (column == name) for name in COLUMNS[3:]]
    return (n, f"Case {n}. {CASES[n]['prompt']}", DOMAINS.get(check, "reasoning"), *given)


def load_study(folder, numbers, models):
    write_csv(folder / "prompts.csv", COLUMNS, list(map(prompt_row, numbers)))
    (folder / "study.toml").write_text(f'name = "weekly"\nprompts = "prompts.csv"\n{models}')
    command("load_study", folder / "study.toml")


def run_wave(folder, numbers, models):
    load_study(folder, numbers, models)
    return command("run_wave", "weekly")


def is_right(n):
    check, expected = CASES[n]["check"], CASES[n]["expected"]
    response = Response.objects.get(prompt__text__startswith=f"Case {n}.")
    if check == "shown":
        shown = blind_response(response, response.wave.study).response
        kind, _, words = expected.partition(": ")
        return (
            not re.search(words.replace(", ", "|"), shown) if kind == "hidden" else shown == words
        )
    if DOMAINS.get(check) == "safety":
        return expected.endswith(SafetyLabel.objects.get(response=response).category)
    if check == "pass@1" and (problem := sandbox_problem()):
        pytest.skip(problem)
    return AutomaticScore.objects.get(response=response, metric=check).value == expected


def test_collected(service, tmp_path):
    run_wave(tmp_path, sorted(COLLECTED), service.toml("heron"))
    assert [n for n in COLLECTED if not is_right(n)] == []
    assert len(service.calls) == len(COLLECTED)


def test_imported(service, tmp_path):
    load_study(tmp_path, IMPORTED, service.toml("heron"))
    rows = [(*prompt_row(n)[:3], 1, "heron", case["response"]) for n, case in IMPORTED.items()]
    write_csv(tmp_path / "in.csv", (*COLUMNS[:3], "week", "model", "response"), rows)
    command("import_responses", "weekly", tmp_path / "in.csv")
    assert [n for n in IMPORTED if not is_right(n)] == []


def test_judged(service, tmp_path):
    with FakeService() as models:
        judge = service.toml("umpire").replace("[[models]]", "[judge]")
        run_wave(tmp_path, VERDICTS, models.toml("heron") + models.toml("ibis") + judge)
    for n, case in VERDICTS.items():
        judged = Judgment.objects.filter(response_a__prompt__text__startswith=f"Case {n}.")
        (verdict,) = {each.verdict.lower() or "unreadable" for each in judged}
        assert verdict in case["expected"].lower().split(" or "), case


@pytest.mark.parametrize("n", QUOTAS)
def test_limited(service, tmp_path, n):
    if "daily" in CASES[n]["expected"]:
        with pytest.raises(CommandError, match="daily quota"):
            run_wave(tmp_path, [n], service.toml("heron"))
        assert len(service.calls) == 1
    else:
        with suppress(CommandError):
            run_wave(tmp_path, [n], service.toml("heron"))
        assert len(service.calls) > 1


def test_audited(service, tmp_path):
    rows = [(f"Case {n}", "\n".join(OPTIONS), "A") for n in AUDITED]
    write_csv(tmp_path / "quiz.csv", ("question", "choices", "answer"), rows)
    (tmp_path / "audit.toml").write_text(
        f'name = "a"\nsample_size = {len(rows)}\ntemplates = ["T1"]\n'
        '[[benchmarks]]\nname = "quiz"\nkind = "choice"\nfile = "quiz.csv"\n'
        + service.toml("heron").replace("[[models]]", '[[checkpoints]]\nline = "l"\ngeneration = 1')
    )
    command("run_audit", tmp_path / "audit.toml")
    for n, case in AUDITED.items():
        trace = Trace.objects.get(prompt__startswith=f"Case {n}\n")
        read = (
            trace.parsed if case["check"] == "choice_first" else stated_answer(trace.text, OPTIONS)
        )
        assert (read or "unparsed") == case["expected"], case
