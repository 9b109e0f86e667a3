"""Backups, upgrades and interrupted writes, through the commands."""

import json
import re
import resource
import shutil
import sqlite3
import subprocess
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.postgres import query
from tests.support.site import CHECKOUT, Site, wait_until

RELEASES = sorted((CHECKOUT / "tests" / "releases").glob("*.*.*"))


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "home") as running:
        open_release(running, RELEASES[-1])
        yield running


def open_release(site, release):
    with zipfile.ZipFile(release / "data-folder.zip") as archive:
        archive.extractall(site.home)


def sql(site, statement):
    with closing(sqlite3.connect(site.home / "driftline.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


def contents(site):
    assert sql(site, "PRAGMA integrity_check") == [("ok",)]
    tables = sql(site, "SELECT name FROM sqlite_master WHERE type = 'table'")
    own = [name for (name,) in tables if name not in ("sqlite_sequence", "django_migrations")]
    return {name: sql(site, f"SELECT * FROM {name} ORDER BY 1") for name in own}


def supplement(site, folder):
    site.run("export_supplement", "weekly", "--out", folder)
    dated = ("manifest.json", "S6_reproduction_notes.md")
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name not in dated}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_what_a_release_stored_still_opens(release, tmp_path):
    with Site(tmp_path / "home") as site:
        open_release(site, release)
        with zipfile.ZipFile(release / "supplement.zip") as archive:
            archive.extractall(tmp_path / "then")
        site.run("verify_supplement", tmp_path / "then")
        now = supplement(site, tmp_path / "now")
        for name in ("S3_ratings.csv", "responses.csv", "judgments.csv"):
            assert now[name] == (tmp_path / "then" / name).read_bytes()
        assert len(site.json("analyze_audit", "a")["transitions"]) == 1
        site.run("restore", release / "backup.zip", "--force")


@pytest.mark.slow
def test_the_data_goes_to_postgresql_and_back_unchanged(site, postgres, tmp_path):
    token = site.run("invite_rater", "weekly", "newcomer", "--token").stdout.strip()
    site.run("backup", tmp_path / "one.zip")
    with Site(tmp_path / "there") as there, Site(tmp_path / "back") as back:
        url = there.env["DATABASE_URL"] = postgres.new_database()
        there.run("restore", tmp_path / "one.zip")
        # An update moves a row, so that whatever leans on the order of storing shows.
        for table in ("evaluation_response", "evaluation_prompt", "ratings_task", "ratings_rater"):
            query(url, f"UPDATE {table} SET id = id WHERE id % 2 = 1")
        there.run("backup", tmp_path / "two.zip")
        back.run("restore", tmp_path / "two.zip")
        assert contents(back) == contents(site)
        assert (back.home / "secret_key").read_text() == (site.home / "secret_key").read_text()
        assert supplement(there, tmp_path / "pg") == supplement(site, tmp_path / "lite")
        assert there.json("analyze_audit", "a") == site.json("analyze_audit", "a")
        there.run("invite_rater", "weekly", "one-more")  # new rows get new ids
        there.serve()
        assert call(there, token, "next/")["task"] is None


def call(site, token, path, body=None):
    headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
    data, method = (json.dumps(body).encode(), "PUT") if body else (None, "GET")
    request = urllib.request.Request(
        f"{site.url}/api/v1/tasks/{path}", data, headers, method=method
    )
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_is_consistent_while_a_rater_works(database, request, tmp_path):
    rows = "".join(f"1,m,p{n},Q{n},An answer.\n" for n in range(3))
    (tmp_path / "r.csv").write_text(f"week,model,prompt_id,prompt,response\n{rows}")
    with Site(tmp_path / "live") as live, Site(tmp_path / "copy") as copy:
        if database == "postgresql":
            live.env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        live.env["DRIFTLINE_REQUESTS_PER_MINUTE"] = "100000"
        live.run("import_responses", "s", tmp_path / "r.csv")
        token = live.run("invite_rater", "s", "r", "--token").stdout.strip()
        live.serve()
        task, saved = call(live, token, "next/")["task"], 0
        with ThreadPoolExecutor(1) as pool:
            backup = pool.submit(live.run, "backup", tmp_path / "b.zip")
            while not backup.done():
                scores = {"correctness": saved % 6, "instruction_following": 0, "clarity": 0}
                call(live, token, f"{task['id']}/rating/", {"scores": scores})
                saved += 1
        backup.result()
        copy.run("restore", tmp_path / "b.zip")
        ((ratings,),) = sql(copy, "SELECT count(*) FROM ratings_rating")
        assert 0 < ratings <= saved
        assert sql(copy, "SELECT sum(revision) FROM ratings_task") == [(ratings,)]


def test_nothing_is_replaced_without_the_flag(site, tmp_path):
    site.run("backup", path := tmp_path / "b.zip")
    assert path.stat().st_mode & 0o077 == 0
    assert "--force" in site.run("backup", path, succeeds=False).stderr
    site.run("backup", site.home / "driftline.sqlite3", "--force", succeeds=False)
    earlier = contents(site)
    site.run("invite_rater", "weekly", "later")
    later = contents(site)
    assert "--force" in site.run("restore", path, succeeds=False).stderr
    (cut := tmp_path / "cut.zip").write_bytes(path.read_bytes()[:-500])
    assert "damaged" in site.run("restore", cut, "--force", succeeds=False).stderr
    assert contents(site) == later
    site.run("restore", path, "--force")
    assert contents(site) == earlier
    site.run("restore", *site.home.glob("backups/before-restore-*"), "--force")
    assert contents(site) == later


@pytest.mark.slow
def test_an_upgrade_backs_up_first_and_an_older_backup_is_upgraded(site, tmp_path):
    site.run("wave_status", "weekly")
    before = contents(site)
    site.run("migrate", "sessions", "zero")
    shutil.rmtree(site.home / "backups")
    assert "backed up" in site.run("wave_status", "weekly").stderr
    with Site(tmp_path / "other") as other:
        other.run("restore", *site.home.glob("backups/before-upgrade-*"))
        assert contents(other) == contents(site) == before


def test_data_of_a_newer_version_is_refused_untouched(site, tmp_path):
    sql(site, "INSERT INTO django_migrations VALUES (999, 'ratings', '9999_later', '2030-01-01')")
    before = (database := site.home / "driftline.sqlite3").read_bytes()
    for command in (["analyze", "weekly"], ["serve", "--port", site.port], ["migrate"]):
        assert "newer Driftline" in site.run(*command, succeeds=False).stderr
    assert database.read_bytes() == before
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("manifest.json", '{"driftline_backup": 1}')
        archive.writestr("secret_key", "x")
        archive.write(database, database.name)
    with Site(tmp_path / "other") as other:
        assert "newer Driftline" in other.run("restore", tmp_path / "b.zip", succeeds=False).stderr
        assert not sql(other, "SELECT * FROM evaluation_study")


@pytest.fixture(scope="module")
def bulky(tmp_path_factory):
    """A table that outgrows SQLite's cache, so that it reaches the disk early, and its backup."""
    folder = tmp_path_factory.mktemp("bulky")
    rows = "".join(f"1,m,p{n},r,{n % 6},{f'{n} ' * 4000}\n" for n in range(1500))
    (folder / "t.csv").write_text(f"week,model,prompt_id,rater,score,response\n{rows}")
    with Site(folder / "home") as site:
        site.run("import_ratings", "bulky", folder / "t.csv")
        site.run("backup", folder / "b.zip")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("blow", ["kill", "no room"])
@pytest.mark.parametrize("step", ["import", "restore", "backup", "export"])
def test_a_blow_in_the_middle_leaves_the_earlier_data_whole(site, bulky, tmp_path, step, blow):
    (out := tmp_path / "out").mkdir()
    earlier = shutil.copy(RELEASES[-1] / "backup.zip", out / "earlier.csv")
    log = "driftline.sqlite3-wal"
    command, folder, growing = {
        "import": (["import_ratings", "bulky", bulky / "t.csv"], site.home, log),
        "restore": (["restore", bulky / "b.zip", "--force"], site.home, log),
        "backup": (["backup", earlier, "--force"], out, ".driftline-*/driftline.sqlite3"),
        "export": (["export_responses", "bulky", "--out", earlier], out, ".earlier*"),
    }[step]
    if folder == out:
        shutil.copy(bulky / "home" / "driftline.sqlite3", site.home)
    site.run("invite_lead", "upgrades-first")
    before = contents(site), earlier.read_bytes()
    if blow == "kill":
        process = site.start(*command)
        wait_until(lambda: any(f.stat().st_size > 2**20 for f in folder.glob(growing)), pause=0.001)
        process.kill()
        assert process.wait() < 0
    else:  # a limit on each file's size fails a write as a full disk does, and needs no mount
        process = site.start(
            *command,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21)),
        )
        assert re.match("CommandError.*(disk I/O error|File too large)", process.communicate()[1])
        assert [path.name for path in out.iterdir()] == [earlier.name]
    assert (contents(site), earlier.read_bytes()) == before
