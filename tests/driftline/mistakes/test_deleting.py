import pytest
from django.core.management import CommandError

from evaluation.models import Study
from evaluation.storage.locks import only_run
from ratings.access import invite_lead
from ratings.models import Lead
from tests.support.factories import command, make_rating, make_study, make_wave, study_of
from tests.support.importing import everything_stored
from tests.support.pairs import compare_models, judge
from tests.support.seats import admit

pytestmark = pytest.mark.django_db


@pytest.mark.slow
def test_all_of_a_study_goes_and_nothing_of_another(service, bring):
    make_rating(make_wave(make_study("other")).responses.first(), "ann", 3)
    before = everything_stored()
    study = study_of(service.spec("model-a"), service.spec("model-b"), prompts=2)
    admit(study, 1, 2, 3)
    command("run_wave", "weekly")
    wave = study.waves.get()
    wave.responses.filter(model__name="model-b").update(text="Another answer.")
    make_rating(wave.responses.first(), "ann", 3)
    compare_models(wave)
    judge(study.raters.panel().first(), True)
    bring("judgments", "1,j,p0,model-a,model-b,A")
    bring("scores", "1,model-a,latency,p0,2")
    command("recruit", "weekly", "--places", 2)
    with pytest.raises(CommandError, match="--yes"):
        command("delete_study", "weekly")
    assert "  4 responses\n" in command("delete_study", "weekly", "--yes")
    changed = {table for table, rows in everything_stored().items() if rows != before[table]}
    assert {table.__name__ for table in changed} <= {"Runner", "ServicePace"}  # of no study


def test_a_lead_of_only_that_study_does_not_gain_the_others():
    study, other = make_study(), make_study("other")
    for name, studies in (("one", [study]), ("both", [study, other]), ("all", [])):
        invite_lead(name, studies=studies)
    assert "The lead one has no other study" in command("delete_study", "weekly", "--yes")
    assert {lead.name for lead in Lead.objects.filter(revoked_at=None)} == {"both", "all"}


def test_a_study_that_is_being_collected_stays():
    make_study()
    with only_run("run_wave", "weekly"), pytest.raises(CommandError, match="is collecting"):
        command("delete_study", "weekly", "--yes")
    assert Study.objects.exists()
