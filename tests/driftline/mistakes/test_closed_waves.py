import pytest
from django.utils import timezone

from evaluation.models import Amendment, ImportedScore, Wave
from tests.support.importing import everything_stored

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def first_of_two_weeks_closed(bring):
    bring("judgments", "1,j,p0,a,b,", "2,j,p0,a,b,A")
    Wave.objects.filter(number=1).update(frozen_at=timezone.now(), closed_at=timezone.now())


@pytest.mark.parametrize(
    ("kind", "rows", "did"),
    [
        ("scores", ["1,a,s,p0,1", "1,b,s,p0,2", "2,a,s,p0,3"], "added 2 imported scores"),
        (
            "judgments",
            ["1,j,p0,a,b,B", "1,j,p0,b,a,A", "2,j,p0,b,a,A"],
            "added 1 judgment and changed 1 judgment",
        ),
        ("responses", ["1,a,p0,Sum?,4,,"], "changed 1 response"),
    ],
)
def test_an_import_changes_a_closed_wave_by_a_recorded_amendment(bring, capsys, kind, rows, did):
    bring(kind, *rows)
    line = f"After closing, the import of import_{kind}.csv {did} in week 1"
    assert f"Recorded as an amendment: {line}." in capsys.readouterr().err
    bring(kind, *rows)  # adds nothing
    amendment = Amendment.objects.get()
    assert amendment.changes == [line]
    assert "no reason was given" in amendment.reason


def test_the_amendment_takes_the_leads_reason(bring):
    bring("scores", "1,a,s,p0,1", options=["--amend", "The logs came late"])
    assert Amendment.objects.get().reason == "The logs came late"
    assert ImportedScore.objects.count() == 1


def test_a_dry_run_and_an_open_wave_record_no_amendment(bring, capsys):
    before = everything_stored()
    bring("scores", "1,a,s,p0,1", options=["--dry-run"])
    assert "Would record as an amendment" in capsys.readouterr().err
    assert everything_stored() == before
    bring("scores", "2,a,s,p0,1")
    assert not Amendment.objects.exists()
