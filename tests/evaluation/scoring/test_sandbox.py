"""What code cannot do. Each program is bounded by itself, should the sandbox fail."""

import os
import socket
import subprocess
import tempfile
import tomllib
from functools import partial
from pathlib import Path

import pytest

from evaluation.scoring import sandbox
from evaluation.scoring.code_blocks import program_in

ROOT = Path(__file__).parents[3]
TASKS = tomllib.loads((ROOT / "evaluation/starter/prompts/code.toml").read_text("utf-8"))["prompts"]
WRONG = tomllib.loads((ROOT / "tests/evaluation/starter/code_solutions.toml").read_text("utf-8"))
ADD = "def add(a, b):\n    return a + b\n"


@pytest.fixture(autouse=True, scope="module")
def _needs_a_sandbox():
    if problem := sandbox.sandbox_problem():
        pytest.skip(problem)


def run(code, tests="", seconds=5):
    return sandbox.run_tests(code, tests, seconds=seconds, memory_mb=256)


def assert_stopped(score, cause):
    assert score.value == 0
    assert cause in score.note


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS, ids=lambda task: task["prompt_id"])
def test_the_starter_bank_s_right_solution_passes_and_its_wrong_one_fails(task):
    tests = task["tests"]
    assert run(program_in(task["reference"], tests), tests) == (1, "")
    assert run(WRONG[task["prompt_id"]], tests).value == 0


def test_a_planted_file_cannot_be_read_or_changed():
    # Open to every user, so that only the sandbox stands in the way.
    with tempfile.NamedTemporaryFile() as file:
        planted = Path(file.name)
        planted.write_text("planted")
        planted.chmod(0o666)
        assert_stopped(run(f"open({file.name!r}).read()"), "FileNotFoundError")
        run(f"open({file.name!r}, 'w').write('changed')")
        assert planted.read_text() == "planted"


def test_the_test_s_own_server_cannot_be_reached():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        score = run(f"import socket\nsocket.create_connection({address!r}, timeout=2)")
        assert_stopped(score, "ConnectionRefusedError")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
        socket.create_connection(address, timeout=2).close()  # it was there to be reached


def test_keys_in_the_environment_stay_outside(monkeypatch):
    monkeypatch.setenv("PLANTED_KEY", "planted")
    assert_stopped(run("import os\nos.environ['PLANTED_KEY']"), "KeyError")


@pytest.mark.parametrize(
    "code", ["while time.process_time() < 4: pass", "time.sleep(12)"], ids=["busy", "asleep"]
)
def test_time_is_limited(code):
    assert run(f"import time\n{code}", seconds=1) == (0, "ran out of time")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("bytearray(400 * 2**20)", "MemoryError"),
        ("for _ in range(3000): print('x' * 1000)", "File too large"),
        ("for n in range(40): open(f'f{n}', 'wb', 0).write(bytes(900_000))", "No space left"),
        (
            "import os, time\nfor _ in range(40):\n"
            "    if os.fork() == 0:\n        time.sleep(3)\n        os._exit(0)",
            "BlockingIOError",
        ),
    ],
    ids=["memory", "output", "disk", "processes"],
)
def test_resources_are_limited(code, cause):
    assert_stopped(run(code), cause)


@pytest.mark.parametrize("ending", ["", "time.sleep(12)"], ids=["finished", "timed out"])
def test_a_child_does_not_outlive_the_run(monkeypatch, ending):
    """Every process inherits a pipe's end, so the pipe ends only when all of them have."""
    reading, writing = os.pipe()
    monkeypatch.setattr(subprocess, "run", partial(subprocess.run, pass_fds=[writing]))
    code = (
        f"import os, time\nos.write({writing}, b'ran')\nif os.fork() == 0:\n    os.setsid()\n"
        f"    time.sleep(8)\n    os.write({writing}, b'lived')\n    os._exit(0)\n{ending}"
    )
    run(code, seconds=1)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        assert pipe.read() == b"ran"


def test_one_run_leaves_nothing_for_the_next():
    assert run("open('left', 'w').close()").value == 1
    assert_stopped(run("open('left')"), "FileNotFoundError")


@pytest.mark.parametrize("code", ["import sys; sys.exit(0)", "import os; os._exit(0)", "def ("])
def test_leaving_before_the_tests_is_no_pass(code):
    assert run(code, "assert add(1, 2) == 3").value == 0


@pytest.mark.parametrize(
    "tests",
    [
        "assert add(1, 2) == 3",
        "from solution import add\nassert add(1, 2) == 3",
        "def test_add():\n    assert add(1, 2) == 3",
        "class TestAdd:\n    def test_it(self):\n        assert add(1, 2) == 3",
        "import unittest\nclass Sums(unittest.TestCase):\n    def test_it(self):\n"
        "        self.assertEqual(add(1, 2), 3)\nif __name__ == '__main__':\n    unittest.main()",
    ],
)
def test_each_style_of_tests_tells_right_from_wrong(tests):
    assert run(ADD + "if __name__ == '__main__':\n    input()", tests).value == 1
    assert run(ADD.replace("+", "-"), tests).value == 0


@pytest.mark.parametrize("tests", ["assert (", "import no_such_library"])
def test_broken_tests_are_not_the_model_s_failure(tests):
    score = run(ADD, tests)
    assert score.value is None
    assert "Correct them" in score.note


def test_the_self_test_notices_a_limit_that_does_not_hold(monkeypatch):
    command = sandbox._command

    def without_memory_limit(*limits):
        return [word for word in command(*limits) if not word.startswith("--as=")]

    monkeypatch.setattr(sandbox, "_command", without_memory_limit)
    assert "memory is not limited" in sandbox.sandbox_problem()
