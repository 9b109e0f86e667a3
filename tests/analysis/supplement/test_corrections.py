import json

import pytest

from analysis.supplement.corrections import correction_since
from analysis.supplement.verify import verify_supplement
from evaluation.models import AutomaticScore
from evaluation.waves.assessment import assess_study
from tests.support.factories import command, make_study, make_wave


def test_tastes_explain_only_the_models_alarms_in_an_older_supplement():
    figures = ("alarms", "verdicts[A].rules_out", "panel_verdict.rules_out", "alarm_plan.weeks")
    assert [bool(correction_since(4, figure)) for figure in figures] == [True, True, False, False]
    assert correction_since(6, "alarms") is None


def test_the_pairing_explains_only_the_interval_of_the_position_bias():
    keys = ("low", "high", "position_bias", "se", "tau_corrected", "strength_intervals.x.low")
    found = [bool(correction_since(4, f"judges[j, week 1].{key}")) for key in keys]
    assert found == [True, True, False, False, False, False]


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("metric", "domain", "corrected"),
    [("final_number", "reasoning", True), ("token_f1", "factual_qa", False)],
)
def test_only_a_corrected_figure_of_an_older_supplement_gets_a_note(
    tmp_path, metric, domain, corrected
):
    study = make_study(prompts=2)
    study.prompts.update(domain=domain, reference="12")
    make_wave(study, 1).responses.update(text="It is 15.")
    assess_study(study)
    assert AutomaticScore.objects.filter(metric=metric).update(value=1)  # as a faulty rule had it
    command("export_supplement", "weekly", "--out", folder := tmp_path / "out")
    assert f"{metric} is 1, and the response gives 0" in verify_supplement(folder).differences[0]

    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"method": 4}))  # that of 0.1.0
    found = verify_supplement(folder)
    assert bool(found.differences) != corrected
    assert any("was corrected" in note for note in found.notes) == corrected

    (folder / "S2_rubrics.md").write_text("Other rubrics")
    assert "S2_rubrics.md does not have the checksum" in verify_supplement(folder).differences[0]
