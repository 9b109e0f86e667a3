import hashlib
import json

import pytest
from django.core.management import CommandError

from evaluation.models import Amendment
from tests.support.factories import command
from tests.support.importing import everything_stored, importer

pytestmark = pytest.mark.django_db
STUDY = 'name = "weekly"\nprompts = "p.csv"\n[rating]\nbridge_items = 5\n[[models]]\nname = "a"\nprovider = "openai"\nmodel = "m1"\nconcurrency = 2\n'  # noqa: E501
BANK = "prompt_id,prompt,domain\np1,A private prompt,code\n"


def load(folder, *flags, study=STUDY, bank=BANK):
    (folder / "study.toml").write_text(study)
    (folder / "p.csv").write_text(bank)
    command("load_study", folder / "study.toml", *flags)


@pytest.fixture
def frozen(tmp_path):
    load(tmp_path)
    return command("preregister", "weekly", "--out", tmp_path / "plan")


def test_the_hash_is_that_of_the_file_and_stays(frozen, tmp_path):
    plan = (tmp_path / "plan/plan.json").read_bytes()
    digest = hashlib.sha256(plan).hexdigest()
    assert digest in frozen
    assert digest in (tmp_path / "plan/plan.md").read_text()
    assert b"private prompt" not in plan
    assert json.loads(plan)["models"]["a"]["model"] == "m1"
    load(tmp_path, study=STUDY.replace("concurrency = 2", "concurrency = 4"))
    load(tmp_path, "--amend=The bridge was too small", study=STUDY.replace("= 5", "= 9"))
    assert Amendment.objects.get().changes == ["settings.rating.bridge_items: from 5 to 9"]
    for _ in range(2):
        assert digest in command("preregister", "weekly")
    command("report", "weekly", "--out", tmp_path / "report")
    report = (tmp_path / "report/report.html").read_text()
    assert all(said in report for said in (digest, "1 amendment since", "The bridge was too small"))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"study": STUDY.replace("m1", "m2")}, "models.a.model: from 'm1' to 'm2'"),
        (
            {"study": STUDY + '[[models]]\nname = "b"\nprovider = "local"\nmodel = "x/y"'},
            "models.b: added",
        ),
        ({"study": STUDY + '[judge]\nprovider = "openai"\nmodel = "j"'}, "judge: from None"),
        ({"study": STUDY + "[analysis]\nplanned_waves = 10"}, "planned_waves: from 52 to 10"),
        ({"bank": BANK.replace("private", "new")}, "prompts.p1: changed"),
    ],
)
def test_a_change_before_any_wave_needs_an_amendment(frozen, tmp_path, change, said):
    before = everything_stored()
    with pytest.raises(CommandError, match=said):
        load(tmp_path, **change)
    assert everything_stored() == before


def test_template_arguments_are_in_the_plan_only_where_given(tmp_path):
    entry = 'provider = "local"\nmodel = "x/y"\n'
    study = f'{STUDY}[[models]]\nname = "b"\n{entry}[judge]\n{entry}'
    load(tmp_path, study=study)
    command("preregister", "weekly", "--out", tmp_path / "plan")
    plan = json.loads((tmp_path / "plan/plan.json").read_bytes())
    # As release 0.1.0 froze them: any further key would change the plan's hash.
    local = {"provider": "local", "model": "x/y", "trust_remote_code": False}
    local |= dict.fromkeys(("revision", "device", "dtype", "batch_size"))
    judging = {"anchors": 30, "fixed_pairs": 30, "both_orders": True, "temperature": 0}
    judging |= {"max_tokens": 512, "top_logprobs": 20}
    assert plan["models"]["b"] == {"name": "b", **local}
    assert plan["judge"] == {"name": "y", **local, **judging}
    load(tmp_path, study=study.replace(entry, entry + "template_arguments = {}\n"))
    assert not Amendment.objects.exists()

    changed = study.replace(entry, entry + "template_arguments = { enable_thinking = false }\n")
    with pytest.raises(CommandError, match=r"(?s)judge.template_arg.*models.b.template_arg"):
        load(tmp_path, study=changed)


def test_an_import_cannot_widen_the_plan_unnoticed(frozen, tmp_path):
    ratings = importer("import_ratings", tmp_path, "week,model,prompt_id,rater,score")
    ratings("1,a,p1,r,3")
    with pytest.raises(CommandError, match=r"models\.b: added"):
        ratings("1,b,p1,r,3")
    ratings("1,b,p1,r,3", options=["--amend=A second vendor"])
    assert Amendment.objects.get().reason == "A second vendor"
