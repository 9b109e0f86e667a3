"""The first thing a newcomer runs, from a wheel installed outside the checkout."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.request import urlopen

import pytest

from tests.support.site import CHECKOUT, free_port, wait_for_port

pytestmark = pytest.mark.slow


def links(output):
    return dict(re.findall(r"^(Lead|Rater): +(\S+)", output, re.MULTILINE))


def row_counts(site):
    with closing(sqlite3.connect(site.home / "driftline.sqlite3")) as database:
        tables = ("evaluation_study", "evaluation_response", "ratings_task", "ratings_rating")
        return [database.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in tables]


def install_wheel(folder):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target"]
    subprocess.run([*install, folder, *folder.glob("*.whl")], check=True, capture_output=True)


def test_the_installed_demo_without_models_and_then_with_them(site, tmp_path, monkeypatch, smol):
    install_wheel(installed := tmp_path / "installed")
    monkeypatch.chdir(tmp_path)
    online = {**site.env, "PYTHONPATH": str(installed)}
    no_hub = {"HF_HOME": str(tmp_path / "empty"), "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}

    site.env = online | no_hub
    first = site.run("demo", "--no-serve")
    assert "SmolLM2-135M-Instruct could not be run" in first.stderr
    assert "no real change is shown" in first.stdout
    assert "simulated answers instead" in first.stdout
    assert set(links(first.stdout)) == {"Lead", "Rater"}

    site.env = online
    said = site.run("demo", "--no-serve").stdout
    assert "Week 2, unaltered. No change found" in said
    assert "Week 3, ALARM. vendor-model changed in week 3" in said
    assert "6 real responses" in said
    before = row_counts(site)

    demo = site.start("demo", "--port", site.port, stdout=subprocess.PIPE)
    wait_for_port(site.port, demo)
    printed = links(next(line for line in demo.stdout if line.startswith("Lead")))
    page = urlopen(printed["Lead"]).read().decode()
    assert urlopen(site.url + re.search(r'href="([^"]+\.css)"', page)[1]).status == 200
    assert row_counts(site) == before

    analysis = site.json("analyze", "demo-simulated")
    assert analysis["simulated"] is True
    changes = {(change["model"], change["week"]) for change in analysis["change_points"]}
    assert {change for change in changes if change[0] != "B"} == {("C", 6)}
    automatic = {each["model"]: each for each in analysis["automatic_verdicts"]}
    assert automatic["A"]["status"] == "no_change"
    assert (automatic["C"]["status"], automatic["C"]["alarm_weeks"]) == ("worse", [6])
    slopes = {row["model"]: row for row in analysis["mixed_models"]["full"]["trends"]}
    assert slopes["B"]["slope"] > 0 and slopes["B"]["p_holm"] < 0.05 < slopes["A"]["p_holm"]
