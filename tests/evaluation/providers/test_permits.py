"""Only a study file that the user loads can name code to run."""

import json
import subprocess
import sys
from hashlib import sha256

import pytest
from django.core.management import CommandError

from evaluation.models import Study
from evaluation.providers import ModelUnavailable
from evaluation.providers.permits import revoke_all
from tests.support.applications import FUNCTION, ask, loaded, study_file
from tests.support.factories import command, study_of

TELLING = "open(__file__ + '.ran', 'w').close()\ndef answer(messages): return 'Fine.'"
ASK_AS_THE_SITE = """
import subprocess, sys
import driftline.wsgi
from django.core.management import call_command
subprocess.run([sys.executable, "-m", "driftline", "run_wave", "app"])
call_command("run_wave", "app")
"""


@pytest.fixture
def ran(tmp_path):
    revoke_all()
    return tmp_path / "bot.py.ran"


@pytest.mark.django_db
def test_loading_runs_nothing_and_the_database_alone_can_name_no_code(tmp_path, ran):
    entry = loaded(tmp_path, FUNCTION, TELLING).settings["models"][0]
    study = study_of(entry | {"function": f"{tmp_path / 'bot.py'}:answer"})
    with pytest.raises(ModelUnavailable, match="run load_study"):
        ask(study, "?")
    assert not ran.exists()


@pytest.mark.django_db
def test_an_import_names_no_code(tmp_path, ran):
    (tmp_path / "bot.py").write_text(TELLING)
    function = f"{tmp_path / 'bot.py'}:answer"
    row = {"week": 1, "model": function, "prompt_id": "p", "prompt": "?", "response": "Yes."}
    row |= {"domain": "chat", "provider": "python", "function": function}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    command("import_responses", "app", tmp_path / "rows.jsonl")
    assert Study.objects.get().design.models == ()
    with pytest.raises(CommandError, match="no models to call"):
        command("run_canary", "app")
    assert not ran.exists()


@pytest.mark.django_db
def test_analysing_and_verifying_run_no_code(tmp_path, ran):
    study = loaded(tmp_path, FUNCTION, TELLING)
    command("run_wave", "app")
    ran.unlink()
    command("analyze", "app")
    command("export_supplement", "app", "--out", tmp_path / "out")
    (path,) = (tmp_path / "out").rglob("analysis_settings.json")
    settings = json.loads(path.read_text())
    settings["design"]["models"] = study.settings["models"]
    exported = sha256(path.read_bytes()).hexdigest()
    path.write_text(json.dumps(settings))
    manifest = tmp_path / "out" / "manifest.json"
    forged = sha256(path.read_bytes()).hexdigest()
    manifest.write_text(manifest.read_text().replace(exported, forged))
    command("verify_supplement", tmp_path / "out")
    assert not ran.exists()


@pytest.mark.slow
def test_a_restored_study_runs_no_code_until_its_file_is_loaded(site, tmp_path, ran):
    file = study_file(tmp_path, FUNCTION, TELLING)
    site.run("load_study", file)
    site.run("backup", tmp_path / "backup.zip")
    assert "run load_study" in site.run("restore", tmp_path / "backup.zip", "--force").stderr
    refused = site.run("run_wave", "app", succeeds=False)
    assert "No study file that was loaded here names bot.py:answer" in refused.stderr
    assert not ran.exists()
    site.run("load_study", file)
    site.run("run_wave", "app")
    assert ran.exists()


@pytest.mark.slow
def test_neither_the_site_nor_what_it_starts_runs_code(site, tmp_path, ran):
    site.run("load_study", study_file(tmp_path, FUNCTION, TELLING))
    del site.env["DJANGO_SETTINGS_MODULE"]
    done = subprocess.run(
        [sys.executable, "-c", ASK_AS_THE_SITE], env=site.env, capture_output=True, text=True
    )
    assert done.stderr.count("The site runs no function") >= 2
    assert not ran.exists()
