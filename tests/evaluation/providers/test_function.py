import json
import sys

import psutil
import pytest

from driftline import doctor
from evaluation.common.errors import UserError
from evaluation.models import Response
from evaluation.providers import ModelUnavailable
from tests.support.applications import CALL, FUNCTION, ask, loaded
from tests.support.factories import command
from tests.support.site import wait_until

pytestmark = pytest.mark.django_db
ONCE = FUNCTION + "max_attempts = 1\n"
TROUBLED = """
import os, re, subprocess, sys

def answer(messages):
    asked = messages[-1]["content"]
    print("Printing is harmless.")
    if asked == "raise":
        open(os.path.abspath("my notes/" + os.environ["BOT_TOKEN"]))
    if asked == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        with open("pids", "w") as file:
            print(os.getpid(), child.pid, file=file)
        re.match("(a+)+$", "a" * 99 + "!")
    if asked == "die":
        os._exit(3)
    return {"none": None, "set": {1}}.get(asked, "Fine.")
"""


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_an_async_function_gets_what_it_declares_and_may_call_a_tool(tmp_path):
    (tmp_path / "beside.py").write_text(f"CALL = {CALL}")
    code = """
import json
from beside import CALL
async def answer(history, tools, seed):
    return {"content": json.dumps([history, tools, seed]), "tool_calls": [CALL]}
"""
    entry = f"{FUNCTION}system = 'Be brief.'\ninterpreter = '{sys.executable}'"
    (answer,) = ask(loaded(tmp_path, entry, code), "Où?", tools=[{"type": "function"}])
    content, call = answer.text.split("\n\n")
    history = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Où?"}]
    assert json.loads(content) == [history, [{"type": "function"}], 3]
    assert call == '[tool call] find {"id": 7}'
    assert (answer.tool_calls, answer.parameters) == ([CALL], {"seed": 3})


def test_each_fault_is_a_missing_answer_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "Zq81-not-a-real-key")
    study = loaded(tmp_path, ONCE, TROUBLED)
    *failures, answer = ask(study, "raise", "die", "none", "set", "well")
    assert [each.error.removeprefix("bot.py:answer ") for each in failures] == [
        "raised FileNotFoundError at line 8: [Errno 2] No such file or directory: '[key]'",
        "ended its process, with exit code 3.",
        "returned None. Return a text or an assistant message.",
        "raised TypeError: it returned a set; return a text or an assistant message",
    ]
    assert answer.text == "Fine."


@pytest.mark.slow
def test_a_hang_is_ended_with_all_that_it_started(tmp_path):
    failure, answer = ask(loaded(tmp_path, ONCE + "timeout_seconds = 2", TROUBLED), "hang", "well")
    assert failure.error == "bot.py:answer timed out after 2 s, and was ended."
    assert answer.text == "Fine."
    pids = (tmp_path / "pids").read_text().split()
    wait_until(lambda: all(has_ended(int(pid)) for pid in pids), seconds=10)


@pytest.mark.parametrize(
    ("entry", "code", "remedy"),
    [
        (FUNCTION, None, r"models\[1\]\.function: there is no file"),
        (FUNCTION, "def reply(messages): ...", "has no function answer. Name one of: reply"),
        (FUNCTION, "def answer(:", "is not valid Python.*line 1"),
        (FUNCTION.replace(".py", ""), "", "give a file and a function"),
        (FUNCTION + "interpreter = 'no/python'", "answer = str", "interpreter: there is no"),
        (FUNCTION + "permit = 'of another study'", "answer = str", "Driftline sets it"),
    ],
)
def test_a_bad_entry_is_named_at_loading(tmp_path, entry, code, remedy):
    with pytest.raises(UserError, match=remedy):
        loaded(tmp_path, entry, code)


def test_a_file_that_cannot_be_imported_stops_the_model(tmp_path):
    study = loaded(tmp_path, FUNCTION, "from not_installed import answer")
    with pytest.raises(ModelUnavailable, match=r"at line 1: .*not_installed.*interpreter"):
        ask(study, "?")


def test_doctor_a_pilot_and_a_wave_call_it_and_no_path_is_published(tmp_path):
    entry = FUNCTION.replace('"bot.py:answer"', f"'{tmp_path / 'bot.py'}:answer'")
    study = loaded(tmp_path, f"{entry}interpreter = '{sys.executable}'", TROUBLED)
    finding = next(each for each in doctor.examine() if each.subject == "app: bot")
    assert (finding.state, finding.text) == ("ok", "Asked 'Hello.', it answered 'Fine.'.")
    command("preregister", "app")
    command("run_pilot", "app")
    command("run_wave", "app")
    assert Response.objects.filter(text="Fine.", wave__in=study.waves.weekly()).count() == 2
    command("export_supplement", "app", "--out", tmp_path / "out")
    published = b"".join(each.read_bytes() for each in (tmp_path / "out").rglob("*.*")).decode("l1")
    assert "bot.py:answer" in published
    assert str(tmp_path) not in published
    assert sys.executable not in published
