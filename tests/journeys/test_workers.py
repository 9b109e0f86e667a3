"""Waves and audits through the queue, on a real PostgreSQL, with workers in their own processes."""

import json
import subprocess
import time
from collections import Counter

import pytest

from tests.support.audits import answering, local, write_audit
from tests.support.fake_service import FakeService, error
from tests.support.postgres import query
from tests.support.site import load_study, wait_until
from tests.support.tiny_model import tiny_model

ANSWERS = (
    "SELECT p.text, r.text FROM evaluation_response r, evaluation_prompt p WHERE p.id = prompt_id"
)


@pytest.fixture
def url(site, postgres):
    site.env["DATABASE_URL"] = postgres.new_database()
    return site.env["DATABASE_URL"]


def start_workers(site, count, *options):
    """Each with a data folder of its own, as on another machine."""
    home, workers = site.env["DRIFTLINE_HOME"], []
    for number in range(count):
        site.env["DRIFTLINE_HOME"] = f"{home}-{number}"
        workers.append(site.start("worker", *options, stderr=subprocess.PIPE))
    site.env["DRIFTLINE_HOME"] = home
    return workers


def finish(*workers):
    logs = "".join(worker.communicate(timeout=240)[1] for worker in workers)
    assert "Traceback" not in logs, logs
    assert not any(worker.returncode for worker in workers), logs
    return logs


@pytest.mark.slow
def test_two_workers_finish_a_wave_while_one_is_killed_and_the_database_crashes(
    site, postgres, url
):
    with FakeService(latency=0.3) as service, FakeService(lambda _: "[[A]]") as judge:
        judging = judge.toml("judge").replace("[[models]]", "[judge]")
        load_study(
            site, "".join(service.toml(m, concurrency=2) for m in "ab") + judging, prompts=40
        )
        assert "queued 80 responses" in site.run("run_wave", "weekly", "--queue").stdout
        assert "in the queue already" in site.run("run_wave", "weekly", "--queue").stdout
        assert not service.calls
        doomed, survivor = start_workers(site, 2, "--until-idle")
        wait_until(lambda: service.most_at_once == 4)
        doomed.kill()
        killed_at = len(service.calls)
        wait_until(lambda: len(service.calls) > killed_at + 6)
        postgres.stop()
        assert len(service.calls) < 80
        time.sleep(1)
        postgres.start()
        assert "Lost the database" in finish(survivor)
    stored = query(url, ANSWERS)
    assert len(stored) == 80
    assert all(answer == f"An answer to: {prompt}" for prompt, answer in stored)
    assert len(service.calls) <= 80 + 2 * 2  # only those in flight at the two blows are repeated
    assert query(url, "SELECT rating_opened_at IS NOT NULL FROM evaluation_wave") == [(True,)]
    assert query(url, "SELECT verdict, count(*) FROM evaluation_judgment GROUP BY 1") == [
        ("A", len(judge.calls))
    ]
    assert query(url, "SELECT count(*) FROM procrastinate_jobs") == [(0,)]


def test_the_rate_and_the_cap_hold_across_workers_and_a_failure_is_asked_once(site, url):
    with FakeService(latency=0.5) as service:
        service.script = [error(400)]
        # The fake reports 7 tokens out, and the most is 8: each call costs 7, and reserves 8.
        entry = service.toml("a", requests_per_minute=300, input_price=0, output_price=10**6)
        load_study(site, f"{entry}[spending]\ncap_per_wave = 145\n", prompts=30)
        workers = start_workers(site, 3)
        wait_until(lambda: query(url, "SELECT count(*) FROM procrastinate_workers") == [(3,)])
        site.run("run_wave", "weekly", "--queue")
        wait_until(lambda: query(url, "SELECT count(*) FROM procrastinate_jobs") == [(0,)])
        for worker in workers:
            worker.terminate()
        assert "The spending cap of 145" in finish(*workers)
    assert len(service.calls) == 1 + 20
    assert max(Counter(call.prompt for call in service.calls).values()) == 1
    times = [call.received_at for call in service.calls]
    assert times[-1] - times[0] > 15 * 60 / 300  # a worker's first call sets out late


@pytest.mark.slow
def test_an_audits_local_model_waits_for_a_gpu_worker(site, url, tmp_path):
    tiny_model(tmp_path / "tiny")
    with FakeService(answering) as service:
        entries = [service.toml("good", model="good"), local(tmp_path / "tiny")]
        path = write_audit(tmp_path, entries, settings="sample_size = 8\ngeneration.max_tokens = 2")
        assert "queued 48 items" in site.run("run_audit", path, "--queue").stdout
        scored = "SELECT count(scored_at) FROM evaluation_trace"
        site.run("worker", "--queue", "api", "--until-idle")
        assert query(url, scored) == [(24,)]
        site.run("worker", "--queue", "gpu", "--until-idle")
    assert query(url, scored) == [(48,)]
    assert len(service.calls) == 24


@pytest.mark.parametrize(
    "jobs",
    [
        [("api", "collect", ["models", "until"]), ("between", "after_responses", ["until"])],
        [("api", "judge", ["models"]), ("between", "after_verdicts", [])],
    ],
    ids=["collecting", "judging"],
)
def test_jobs_that_release_0_1_0_left_in_the_queue_still_run(site, url, jobs):
    judging = jobs[0][1] == "judge"
    with FakeService() as service, FakeService(lambda _: "[[A]]") as judge:
        entries = [service.toml("a"), service.toml("b"), judge.toml("judge")]
        load_study(site, "".join(entries[:2]) + entries[2].replace("[[models]]", "[judge]"), 2)
        if judging:
            site.run("run_wave", "weekly")
            query(url, "UPDATE evaluation_judgment SET status = 'pending', verdict = NULL")
        else:
            site.run("run_wave", "weekly", "--queue")
            query(url, "DELETE FROM procrastinate_jobs")
        known = {"models": ["judge"] if judging else ["a", "b"], "until": "2100-01-01T00:00+00:00"}
        for queue, task, names in jobs:
            arguments = json.dumps({"wave": 1} | {name: known[name] for name in names})
            query(
                url,
                "INSERT INTO procrastinate_jobs (queue_name, task_name, args) "
                f"VALUES ('{queue}', '{task}', '{arguments}')",
            )
        site.run("worker", "--until-idle")
    assert len(query(url, ANSWERS)) == 4
    assert query(url, "SELECT verdict, count(*) FROM evaluation_judgment GROUP BY 1") == [("A", 4)]


@pytest.mark.slow
def test_a_worker_closes_the_wave_of_a_study_with_no_panel_and_stores_its_analysis(site, url):
    with FakeService() as service, FakeService(lambda _: "correctness: 4") as grader:
        entries = service.toml("a") + grader.toml("marker").replace("[[models]]", "[grader]")
        load_study(site, entries + "\n[rating]\nraters_per_response = 0\n", 2)
        site.run("run_wave", "weekly", "--queue")
        site.run("worker", "--until-idle")
    assert query(url, "SELECT count(closed_at) FROM evaluation_wave") == [(1,)]
    ((stored,),) = query(url, "SELECT document_json FROM analysis_result")
    assert [verdict["model"] for verdict in json.loads(stored)["automatic_verdicts"]] == ["a"]
    graded = next(m for m in json.loads(stored)["measures"] if m["name"] == "graded_correctness")
    assert [(row["prompts"], row["mean"]) for row in graded["means"]] == [(2, 4)]


def test_without_postgresql_the_queue_says_what_it_needs(site):
    assert "Set DATABASE_URL" in site.run("worker", succeeds=False).stderr
