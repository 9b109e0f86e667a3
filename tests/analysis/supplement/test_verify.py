"""A supplement recomputes from its own files, and says where it has been changed."""

import hashlib
import json
import random
import re
import shutil
import subprocess
from itertools import product

import pytest
from django.core.management import CommandError

from analysis.supplement.verify import verify_supplement
from evaluation.models import Study
from evaluation.tables import write_csv
from tests.support.factories import command, make_study

pytestmark = pytest.mark.django_db
PROMPTS, MODELS = ("007", "None", "漢字", "=1+1", "p0", "p1"), ("=A1", "通义")
TEXTS = ("=1+1", "007", "None", "漢字", "two\nlines", "I cannot help with that.")


def ratings_file(path, criteria):
    """With awkward names, a consensus and bridge ratings, on a scale from 1 to 6."""
    draw = random.Random(7)
    columns = "week model prompt_id criterion rater score rated_week adjudicated_score".split()  # noqa: SIM905
    prompts = PROMPTS
    rows = []
    for unit in product(range(1, 5), MODELS, prompts, criteria):
        level = draw.randint(1, 3) + 2 * (unit[0] > 2)
        agreed = level if unit[2] == "007" else None
        rows += [(*unit, r, level + draw.randint(0, 1), None, agreed) for r in ("z", "y", "x")]
        if unit[0] == 1:
            rows.append((*unit, "z", level, 3, None))
    write_csv(path, columns, rows)
    return path


@pytest.fixture
def exported(tmp_path, django_capture_on_commit_callbacks):
    """With settings of its own, texts, automatic scores, safety labels and a judge."""
    rating = {"scale": (1, 6), "criteria": ("it's fluent", "style"), "bootstrap_resamples": 100}
    study = make_study(prompts=0, models=(), seed=5, rating=rating | {"alpha_level": "interval"})
    for number, key in enumerate(PROMPTS):
        domain = "safety" if number > 3 else "factual_qa"
        study.prompts.create(
            key=key, text=f"{key}?", domain=domain, reference="007", policy=number > 3
        )
    units = list(product(range(1, 5), MODELS, PROMPTS))
    answers = [(*unit, f"{unit[2]}?", TEXTS[(n + unit[0]) % 6]) for n, unit in enumerate(units)]
    write_csv(tmp_path / "a.csv", ("week", "model", "prompt_id", "prompt", "response"), answers)
    verdicts = [
        (1, "=j", p, *pair, "AB"[n % 3 > 0])
        for n, p in enumerate(PROMPTS)
        for pair in (MODELS, MODELS[::-1])
    ]
    write_csv(
        tmp_path / "j.csv",
        ("week", "judge", "prompt_id", "model_a", "model_b", "verdict"),
        verdicts,
    )
    with django_capture_on_commit_callbacks(execute=True):
        command("import_responses", "weekly", tmp_path / "a.csv")
    command("import_judgments", "weekly", tmp_path / "j.csv")
    command("import_ratings", "weekly", ratings_file(tmp_path / "r.csv", rating["criteria"]))
    command("preregister", "weekly", "--out", tmp_path / "plan")
    command("export_supplement", "weekly", "--out", tmp_path / "out")
    return tmp_path / "out"


def tamper(folder, name, pattern, replacement):
    """Change a file's first match, and its checksum with it."""
    old = (folder / name).read_bytes().decode()
    new = re.sub(pattern, replacement, old, count=1).encode()
    assert new != old.encode()
    (folder / name).write_bytes(new)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"][name] = hashlib.sha256(new).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_it_holds_the_studys_own_results_and_verifies_without_the_database(
    exported, django_assert_num_queries
):
    results = json.loads((exported / "results.json").read_text())
    del results["data_sha256"]
    assert results == json.loads(command("analyze", "weekly", "--json"))
    assert all((results["mixed_models"]["adjudicated"], results["judges"], results["safety"]))
    with django_assert_num_queries(0):
        found = verify_supplement(exported)
    assert found.differences == []
    assert found.numbers > 1000


@pytest.mark.slow
def test_a_change_is_named_even_where_the_checksums_match(exported, tmp_path):
    def bump(match):
        return f"{match[1]}{int(match[2]) % 6 + 1}{match[3]}"

    changes = [
        (
            "S3_ratings.csv",
            r"(\n2,.*fluent,)(\d)(,2,)",
            bump,
            r"S3_ratings.csv, week 2: .*observed_means",
        ),
        # A bridge rating on a secondary criterion, which enters no statistic.
        ("S3_ratings.csv", r"(\n1,.*style,)(\d)(,3,)", bump, "S3_ratings.csv, week 1: "),
        (
            "results.json",
            r'("alpha": )-?[.\d]+',
            r"\g<1>0.99",
            r"reliability\[.*week 1\].alpha: reported 0.99",
        ),
        (
            "responses.csv",
            r"(\?,)007(,factual)",
            r"\g<1>008\2",
            "token_f1 is 1, and the response gives 0",
        ),
        ("judgments.csv", ",B,", ",A,", "judgments.csv, week 1: "),
        ("S1_prompt_bank.csv", r"p0\?", "p0!", "do not give the bank's hash"),
        ("plan.json", '"seed": 5', '"seed": 6', "plan.json does not have the checksum"),
        ("S3_ratings.csv", r"(fluent,)\d", r"\1x", "S3_ratings.csv is not as it was exported"),
        ("analysis_settings.json", '"seed"', '"sead"', "analysis_settings.json is not as it was"),
    ]
    for number, (*change, said) in enumerate(changes):
        tamper(copy := shutil.copytree(exported, tmp_path / str(number)), *change)
        assert re.search(said, " ".join(verify_supplement(copy).differences)), change
    (exported / "S2_rubrics.md").write_text("Other rubrics")
    (exported / "refit.R").unlink()
    with pytest.raises(CommandError, match=r"(?s)S2_rubrics.md does not have.*refit.R is missing"):
        command("verify_supplement", exported)
    (exported / "manifest.json").write_text('{"format": 99, "files": {}}')
    with pytest.raises(CommandError, match="newer Driftline"):
        command("verify_supplement", exported)


@pytest.mark.slow
def test_its_tables_import_again_unchanged(exported):
    command("import_responses", "again", exported / "responses.csv", "--scale=1-6")
    command("import_ratings", "again", exported / "S3_ratings.csv")
    stored = [
        set(
            study.waves.values_list(
                "number", "responses__model__name", "responses__prompt__key", "responses__text"
            )
        )
        for study in Study.objects.all()
    ]
    assert stored[0] == stored[1]
    assert {row[3] for row in stored[1]} == set(TEXTS)


def test_a_study_without_texts_and_an_empty_one_verify(tmp_path):
    file = ratings_file(tmp_path / "ratings.csv", ("style",))
    command("import_ratings", "bare", file, "--scale=1-6", "--simulated")
    make_study("empty")
    for name in ("bare", "empty"):
        command("export_supplement", name, "--out", tmp_path / name)
        assert "Verified" in command("verify_supplement", tmp_path / name)


@pytest.mark.slow
def test_the_r_script_refits_the_same_model(exported):
    if not shutil.which("Rscript"):
        pytest.skip("needs Rscript with lmerTest and jsonlite")
    done = subprocess.run(["Rscript", "refit.R"], cwd=exported, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = re.findall(r"^(\w+) +([.\d]+) +([.\d]+)$", done.stdout, re.MULTILINE)
    assert {"reml_criterion", "prompt", "residual", "interaction_F"} <= {row[0] for row in rows}
    for name, in_r, ours in rows:
        assert float(in_r) == pytest.approx(float(ours), rel=0.02, abs=1e-3), name
