import inspect
import json
import subprocess
import sys

import pytest

import driftline
from tests.support.fake_service import FakeService, error


def write_study(folder, service):
    rows = ["prompt_id,prompt,domain,reference", "p1,One?,factual_qa,An answer to: One?"]
    (folder / "prompts.csv").write_text("\n".join([*rows, "p2,Two?,factual_qa,Zebra"]))
    path = folder / "study.toml"
    path.write_text('name = "weekly"\nprompts = "prompts.csv"\n' + service.toml("a"))
    return path


@pytest.mark.django_db(transaction=True)
def test_a_study_is_loaded_run_read_and_analysed(tmp_path):
    with FakeService() as service:
        study = driftline.load_study(str(write_study(tmp_path, service)))
        run = driftline.run_wave(study)
        with pytest.warns(UserWarning, match="already collected"):
            driftline.run_wave("weekly")
    assert (study.name, run.collected, run.missing) == ("weekly", 2, 0)
    responses = driftline.read_responses("weekly").set_index("prompt_id")
    assert responses.loc["p2", "response"] == "An answer to: Two?"
    assert responses["token_f1"].to_dict() == {"p1": 1, "p2": 0}
    scores = driftline.read_scores(study).query("metric == 'token_f1'")
    assert scores["value"].tolist() == [1, 0]
    assert driftline.read_ratings(study).empty
    assert driftline.read_judgments(study).empty
    assert json.loads(json.dumps(driftline.analyze(study), allow_nan=False))["study"] == "weekly"


@pytest.mark.django_db(transaction=True)
def test_bad_input_raises_and_missing_answers_warn(tmp_path):
    with pytest.raises(driftline.UserError, match="no study named 'nothing'"):
        driftline.analyze("nothing")
    with pytest.raises(driftline.UserError, match=r"absent\.toml"):
        driftline.load_study(tmp_path / "absent.toml")
    with FakeService() as service:
        service.script = [error(400)]
        study = driftline.load_study(write_study(tmp_path, service))
        with pytest.warns(UserWarning, match="a: 1 missing"):
            assert driftline.run_wave(study).missing == 1


@pytest.mark.parametrize("name", [name for name in driftline.__all__ if name.islower()])
def test_a_function_documents_its_arguments_and_result(name):
    function = getattr(driftline, name)
    for heading in [*inspect.signature(function).parameters, "Returns"]:
        assert f"{heading}:" in function.__doc__


NOTEBOOK = """
import asyncio, sys
import analysis.results, driftline

async def cell():  # Jupyter runs a cell inside its event loop
    study = driftline.load_study(sys.argv[1])
    driftline.run_wave(study)
    print(len(driftline.read_responses(study)), analysis.results.latest(study))

asyncio.run(cell())
"""


@pytest.mark.slow
def test_a_notebook_needs_no_django_set_up(blank_site, tmp_path):
    env = {k: v for k, v in blank_site.env.items() if not k.startswith("DJANGO")}
    with FakeService() as service:
        command = [sys.executable, "-c", NOTEBOOK, write_study(tmp_path, service)]
        done = subprocess.run(command, env=env, capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout == "2 None\n", done.stderr
