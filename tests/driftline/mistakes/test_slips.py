import io
import sys

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from evaluation.models import Wave
from tests.support.factories import command, study_of

pytestmark = pytest.mark.django_db


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def study(service):
    today = timezone.now().date().isoformat()
    return study_of(service.spec("a"), prompts=2, schedule={"start_date": today})


def test_an_imported_row_that_blocks_the_wave_is_warned_of_and_fails_the_run(bring, capsys):
    bring("ratings", "1,unknown,p0,ann,3")
    assert "takes week 1, which run_wave has yet to collect" in capsys.readouterr().err
    with pytest.raises(CommandError, match=r"lacks answers of a\. .*undo_import"):
        command("run_wave", "weekly")
    command("undo_import", "weekly", "--yes")
    assert "2 of 2 responses collected" in command("run_wave", "weekly")
    assert "already collected" in command("run_wave", "weekly")


def test_a_wave_that_was_imported_whole_is_no_failure(bring):
    bring("responses", "1,a,p0,Question 0?,Yes,,", "1,a,p1,Question 1?,No,,")
    assert "is imported" in command("run_wave", "weekly")


def test_a_script_is_warned_of_a_far_week_and_goes_on(capsys):
    for week in (1, 2):
        command("run_wave", "weekly", "--week", week)
    assert "Warning" not in capsys.readouterr().err
    assert "2 of 2" in command("run_wave", "weekly", "--week", 70)
    assert "--week 70 skips 67 waves: the next is 3" in capsys.readouterr().err
    command("void_wave", "weekly", "--week", 70, "--reason", "Typed for 7", "--yes")
    assert "Week 3 begins" in command("run_wave", "weekly")


def test_a_stray_week_does_not_move_the_next_one(bring, capsys):
    command("run_wave", "weekly")
    bring("ratings", "70,a,p0,ann,3")
    assert "--week 2 collects it now" in command("run_wave", "weekly")
    command("run_wave", "weekly", "--week", 50)
    assert "--week 50 skips 48 waves: the next is 2" in capsys.readouterr().err
    command("run_wave", "weekly", "--week", 51)
    assert "Warning" not in capsys.readouterr().err


@pytest.mark.parametrize(("name", "asked"), [("weekyl", True), ("archive", False)])
def test_a_new_study_named_much_like_another_is_doubted(tmp_path, capsys, name, asked):
    (table := tmp_path / "ratings.csv").write_text("week,model,prompt_id,rater,score\n1,a,p,ann,3")
    said = command("import_ratings", name, table) + capsys.readouterr().err
    assert f"Created the study {name}" in said
    assert ("Did you mean the study weekly?" in said) is asked


def test_a_corrected_score_is_told_the_way(bring):
    bring("ratings", "1,a,p0,ann,3")
    with pytest.raises(CommandError, match="take back the import that gave it with undo_import"):
        bring("ratings", "1,a,p0,ann,4")


@pytest.mark.parametrize("typed", ["\n", "n\n", ""])
def test_a_terminal_is_asked_first(service, monkeypatch, typed):
    monkeypatch.setattr(sys, "stdin", Terminal(typed))
    with pytest.raises(CommandError, match="Nothing was changed"):
        call_command("run_wave", "weekly", "--week", "70", stderr=(screen := Terminal()))
    assert screen.getvalue().endswith("Go on? [y/N] ")
    assert not (service.calls or Wave.objects.exists())
    monkeypatch.setattr(sys, "stdin", Terminal("y\n"))
    call_command("run_wave", "weekly", "--week", "70", stderr=screen)
    assert len(service.calls) == 2
