"""Record what this version stores, for every later one to open. All of it is simulated.

python -m tests.releases.record
"""

import json
import random
import shutil
import tomllib
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.audits import answering, write_audit
from tests.support.fake_service import FakeService
from tests.support.site import CHECKOUT, Site, load_study

PROMPTS, CRITERIA = 8, ("correctness", "instruction_following", "clarity")


def run_study(site, folder):
    with (
        FakeService() as service,
        FakeService(lambda call: f"[[{'AB'[len(call.prompt) % 2]}]]") as judge,
    ):
        entries = "".join(service.toml(name) for name in ("model-a", "Model-B"))
        entries += judge.toml("judge").replace("[[models]]", "[judge]")
        rating = "[rating]\ncalibration_items = 0\nbridge_items = 0\nbootstrap_resamples = 100\n"
        load_study(site, entries + rating, PROMPTS)
        site.run("preregister", "weekly", "--out", folder / "plan")
        rng = random.Random(0)
        for week in (1, 2, 3):
            site.run("run_wave", "weekly", "--week", week)
            rows = [
                f"{week},{model},p{n},rater-{rater},{criterion},{n % 5 + rng.randrange(2)}\n"
                for model in ("model-a", "Model-B")
                for n in range(PROMPTS)
                for rater in (1, 2, 3)
                for criterion in CRITERIA
            ]
            table = folder / "ratings.csv"
            table.write_text("week,model,prompt_id,rater,criterion,score\n" + "".join(rows))
            site.run("import_ratings", "weekly", table, "--simulated")
            site.run("close_wave", "weekly")
    site.run("invite_lead", "lead-1")
    site.run("analyze", "weekly")


def watch(site, folder):
    """A daily study with no panel, with a canary, imported scores, pairs and a recruiting link."""
    rows = [
        {"prompt_id": f"c{n}", "messages": [{"role": "user", "content": f"Hi {n}"}]}
        for n in range(PROMPTS)
    ]
    (folder / "chats.jsonl").write_text(
        "\n".join(json.dumps(row | {"domain": "chat"}) for row in rows)
    )
    with FakeService(lambda call: f"Answer {len(service.calls)}") as service:
        (folder / "watch.toml").write_text(
            'name = "watch"\nprompts = "chats.jsonl"\nsimulated = true\n'
            "[schedule]\ncadence_days = 1\n[rating]\nraters_per_response = 0\n"
            + service.toml("bot", system="Be brief.")
        )
        site.run("load_study", folder / "watch.toml")
        for week in (1, 2):
            site.run("run_wave", "watch", "--week", week)
        site.run("run_canary", "watch")
    (folder / "scores.csv").write_text("week,model,measure,value\n1,bot,cost,0.5\n2,bot,cost,0.7\n")
    site.run("import_scores", "watch", folder / "scores.csv", "--lower-is-better", "cost")
    site.run("compare", "watch", "bot@1", "bot@2", "--ask")
    site.run("recruit", "watch", "--places", 2, "--pairs")


def record(target):
    with TemporaryDirectory() as name, Site(Path(name, "home")) as site:
        folder = Path(name)
        run_study(site, folder)
        watch(site, folder)
        with FakeService(answering) as service:
            entries = [service.toml(model, model=model) for model in ("good", "bad")]
            site.run("run_audit", write_audit(folder, entries))
        site.run("export_supplement", "weekly", "--out", folder / "supplement")
        target.mkdir()
        site.run("backup", target / "backup.zip")
        shutil.make_archive(target / "supplement", "zip", folder / "supplement")
        with zipfile.ZipFile(target / "data-folder.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in (*site.home.glob("driftline.sqlite3*"), site.home / "secret_key"):
                archive.write(path, path.name)


if __name__ == "__main__":
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    record(Path(__file__).with_name(version))
