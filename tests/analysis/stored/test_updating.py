import subprocess

from analysis.stored import updating
from evaluation.models import Study


def test_the_background_analysis_runs_no_file_of_the_current_folder(tmp_path, monkeypatch):
    for module in ("analysis", "driftline", "django", "json"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('a file of the user ran')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DRIFTLINE_HOME", str(tmp_path / "home"))
    monkeypatch.setitem(updating._running, 1, True)
    run, results = subprocess.run, []

    def only_help(command, **options):
        """It imports as much as is needed here, and makes no database."""
        results.append(run([*command, "--help"], **options))
        return results[-1]

    monkeypatch.setattr(subprocess, "run", only_help)
    updating._analyze(Study(pk=1, name="weekly"))
    assert [(done.returncode, done.stderr) for done in results] == [(0, "")]
