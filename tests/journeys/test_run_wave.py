"""run_wave as a lead meets it: its own process, real servers and a real model."""

import json
import signal
import subprocess
import time
from threading import Event

import pytest

from tests.support.fake_service import FakeService, error
from tests.support.llama import SMOL
from tests.support.site import free_port, load_study, query

LOCAL = f'[[models]]\nname = "smol"\nprovider = "local"\nmodel = "{SMOL}"\n'


def heed_ctrl_c():
    """A shell's background jobs, and so their children, start with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.slow
@pytest.mark.parametrize("interruption", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_resumes_and_repeats_only_calls_in_flight(site, interruption):
    released = Event()
    with FakeService(lambda call: str(released.wait(60))) as service:
        service.script = ["Early."] * 10
        load_study(site, service.toml("a", concurrency=4), prompts=30)
        first = site.start("run_wave", "weekly", stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c)
        while len(service.calls) < 14:
            assert first.poll() is None
            time.sleep(0.02)
        assert "Another run_wave" in site.run("run_wave", "weekly", succeeds=False).stderr
        first.send_signal(interruption)
        if interruption == signal.SIGINT:  # the first one waits for the calls in flight
            assert any(line.startswith("Stopping") for line in first.stderr)
            first.send_signal(interruption)
        first.communicate(timeout=20)
        assert first.returncode != 0
        released.set()
        result = site.run("run_wave", "weekly")
    assert "30 of 30 responses" in result.stdout
    assert result.stderr.endswith("a: 20/20\n")
    assert len(service.calls) == 34


def test_sigterm_keeps_the_answers_in_flight(site):
    released = Event()
    with FakeService(lambda call: str(released.wait(60))) as service:
        load_study(site, service.toml("a", concurrency=4), prompts=30)
        run = site.start("run_wave", "weekly", stderr=subprocess.PIPE)
        while len(service.calls) < 4:
            assert run.poll() is None
            time.sleep(0.02)
        run.terminate()
        assert any(line.startswith("Stopping") for line in run.stderr)
        released.set()
        assert "Finished work is kept" in run.communicate(timeout=60)[1]
    assert (run.returncode, len(service.calls)) == (143, 4)
    assert query(site, "SELECT COUNT(*) FROM evaluation_response WHERE status = 'done'") == [(4,)]
    assert query(site, "SELECT * FROM evaluation_runner") == []


def test_a_key_reaches_no_file_and_no_message(site):
    key = site.env["SERVICE_KEY"] = "sk-9Zq81LmXw04Kd7Rb52"
    with FakeService(lambda call: error(401, f"Bad: {call.headers['Authorization']}")) as service:
        service.script = [f"Your key is {key}", error(400, f"No: {key}")]
        load_study(site, service.toml("a", api_key_env="SERVICE_KEY", concurrency=1), prompts=4)
        result = site.run("run_wave", "weekly", succeeds=False)
    assert "Check the key in SERVICE_KEY" in result.stderr
    assert key not in result.stdout + result.stderr
    files = [path for path in site.home.rglob("*") if path.is_file()]
    assert not any(key.encode() in path.read_bytes() for path in files)


@pytest.mark.slow
def test_an_unreachable_hub_gives_the_remedy(site, smol, tmp_path):
    site.env["HF_ENDPOINT"] = f"http://127.0.0.1:{free_port()}"
    site.env["HF_HUB_CACHE"] = str(tmp_path / "empty")
    load_study(site, LOCAL, prompts=1)
    assert f"Cannot download {SMOL}" in site.run("run_wave", "weekly", succeeds=False).stderr


@pytest.mark.slow
def test_a_wave_on_llama_cpp_and_on_nf4_from_an_earlier_download(site, smol, llama_server):
    site.env["HF_ENDPOINT"] = f"http://127.0.0.1:{free_port()}"
    served = f'name = "served"\nprovider = "openai"\nmodel = "m"\nbase_url = "{llama_server}"\n'
    load_study(site, f"{LOCAL}[[models]]\n{served}", prompts=3)
    assert "6 of 6 responses" in site.run("run_wave", "weekly").stdout
    for text, usage in query(site, "SELECT text, usage FROM evaluation_response"):
        assert text.strip()
        assert 1 <= json.loads(usage)["completion_tokens"] <= 8
    [(pinned,)] = query(site, "SELECT pinned FROM evaluation_studymodel WHERE name = 'smol'")
    assert json.loads(pinned)["revision"] == smol.revision
