"""Check items, the rule on them, and what the report and the supplement say of it."""

import csv
from dataclasses import asdict

import pytest
from django.utils import timezone
from pydantic import ValidationError

from analysis.report.study import report_document
from analysis.results import analyze_study
from analysis.supplement.export import export_supplement
from analysis.supplement.record import read_record
from analysis.supplement.verify import verify_supplement
from analysis.typeset.markdown import as_markdown
from evaluation.common.errors import UserError
from evaluation.design.schema import Design
from evaluation.studies.loading import load_file
from ratings.assignment.assigning import open_for_rating
from ratings.closing.wave_facts import wave_facts
from ratings.models import Rating
from ratings.recruiting.arriving import Arrival, admit
from ratings.recruiting.leaving import State, take_out
from ratings.recruiting.links import open_recruitment
from ratings.recruiting.progress import come_back
from ratings.tasks import actions
from tests.support.factories import command, make_study, make_wave

pytestmark = pytest.mark.django_db
CHECKS = [
    {"prompt_id": "p0", "response": "Wrong.", "scores": [0, 1]},
    {"prompt_id": "p1", "response": "Wrong.", "scores": [0, 1]},
    {"prompt_id": "p0", "response": "Right.", "scores": [4, 5]},
]
CAREFUL = {"Wrong.": 1, "Right.": 4, "An answer.": 3}
ONE_SLIP = CAREFUL | {"Right.": 3}
CARELESS = dict.fromkeys(CAREFUL, 5)


@pytest.fixture
def link():
    study = make_study(
        prompts=2,
        rating={"raters_per_response": 2, "criteria": ["correctness"]},
        recruiting={"consent": "Yes?", "batch_size": 4, "checks": CHECKS, "hourly_rate": 12},
    )
    open_for_rating(make_wave(study))
    return open_recruitment(study, 10)


def work(person, scores, stop=lambda seen: False):
    """Returns each reply that held a task."""
    seen, reply = [], actions.next_task(person.rater)
    while reply.task and not stop(seen):
        seen.append(asdict(reply))
        score = {"correctness": scores[reply.task.response]}
        reply = actions.rate(person.rater, reply.task.id, score)
    person.refresh_from_db()
    return seen


def test_a_check_looks_like_any_other_task(link):
    seen = work(admit(link, Arrival("a")), CAREFUL)
    assert [(r["progress"]["done"], r["progress"]["left"]) for r in seen] == [
        (done, 7 - done) for done in range(7)
    ]
    assert [r["previous"] for r in seen[1:]] == [r["task"]["id"] for r in seen[:-1]]
    assert not any(r["notices"] for r in seen[1:])
    tasks = [r["task"] | {"id": "", "response": "", "html": ""} for r in seen]
    assert len(set(map(str, tasks))) == 2  # one form for each prompt


def test_who_fails_is_left_out_and_replaced(link):
    wave, people = link.study.waves.weekly().get(), []
    for name, scores, vacant in (("a", CARELESS, 8), ("b", CAREFUL, 4), ("c", ONE_SLIP, 0)):
        people.append(admit(link, Arrival(name)))
        work(people[-1], scores)
        assert wave_facts(wave).seats.vacant == vacant
    assert [(p.state, p.checks, p.checks_passed) for p in people] == [
        ("left_out", 3, 1),
        ("finished", 3, 3),
        ("finished", 3, 2),
    ]
    assert Rating.objects.filter(task__rater=people[0].rater).count() == 7
    with pytest.raises(actions.RatingClosedError):
        task = people[0].rater.tasks.filter(wave=wave).first()
        actions.rate(task.rater, task.public_id, {"correctness": 3})


@pytest.mark.parametrize(
    ("leaving", "state"), [(State.ABANDONED, "left_out"), (State.WITHDRAWN, "withdrawn")]
)
def test_leaving_is_no_way_around_the_rule(link, leaving, state):
    person = admit(link, Arrival("a"))
    person.rater.tasks.filter(response__text="Right.").update(position=2**62)
    work(person, CARELESS, stop=lambda seen: len(seen) == 6)
    take_out(person, leaving)
    assert person.state == state
    assert wave_facts(link.study.waves.weekly().get()).seats.rated == 0


def test_who_comes_back_gets_only_the_rest(link):
    person = admit(link, Arrival("a"))
    work(person, CAREFUL, stop=lambda seen: len(seen) == 3)
    take_out(person, State.ABANDONED)
    come_back(person)
    assert len(work(person, CAREFUL)) == 4
    assert (person.state, person.checks_passed) == ("finished", 3)


def test_a_frozen_wave_keeps_its_ratings(link):
    person, waves = admit(link, Arrival("a")), link.study.waves.weekly()
    person.rater.tasks.exclude(wave__in=waves).update(position=2**62)
    work(person, CARELESS, stop=lambda seen: len(seen) == 4)
    waves.update(frozen_at=timezone.now())
    work(person, CARELESS)
    assert wave_facts(waves.get()).seats.rated == 4
    assert "Another 4 of their ratings count" in read_record(link.study).recruitment


@pytest.mark.slow
def test_the_report_and_the_supplement_give_both_results(link, tmp_path):
    study = link.study
    for name, scores in (("PID-a", CARELESS), ("PID-b", CAREFUL), ("PID-c", ONE_SLIP)):
        work(admit(link, Arrival(name, "PID-study", "PID-session")), scores)
    take_out(admit_late(link), State.WITHDRAWN)
    results = analyze_study(study)
    assert [row["mean"] for row in results["observed_means"]] == [3, 3]
    with_them = results["with_left_out"]
    assert [row["mean"] for row in with_them["observed_means"]] == pytest.approx([11 / 3] * 2)

    files = export_supplement(study, folder := tmp_path / "supplement")
    report = as_markdown(report_document(read_record(study), results, timezone.now()))
    for text in (report, (folder / "S6_reproduction_notes.md").read_text()):
        for said in ("4 participants", "4 agreed", "1 withdrew", "more than 1 was left out"):
            assert said in text
        for said in ("1 participant and 4 ratings", "12 an hour", "3.67"):
            assert said in text
    assert not any(b"PID-" in file.read_bytes() for file in files) and "PID-" not in report
    assert "Wrong." not in (folder / "responses.csv").read_text()
    assert verify_supplement(folder).differences == []
    left_out = folder / "left_out_ratings.csv"
    left_out.write_text(left_out.read_text().replace(",5,", ",4,", 1))
    assert any("with_left_out" in said for said in verify_supplement(folder).differences)

    command("export_work", study.name, "--out", tmp_path / "work.csv")
    first = next(csv.DictReader((tmp_path / "work.csv").read_text().splitlines()))
    assert (first["participant_id"], first["tasks"], first["checks_passed"]) == ("PID-a", "7", "1")


def test_one_round_gives_its_ranking_with_those_left_out(link):
    work(admit(link, Arrival("a")), CARELESS)
    said = " ".join(command("analyze", link.study.name).split())
    assert "With them, on correctness, model-a and model-b cannot be told apart." in said


def admit_late(link):
    open_for_rating(make_wave(link.study, 2))
    return admit(link, Arrival("PID-d"))


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        (CHECKS[:1], "nobody can miss more than 1"),
        (CHECKS * 2, "one answer twice"),
        ([*CHECKS[1:], CHECKS[0] | {"scores": [4, 9]}], "part of the scale"),
        ([*CHECKS[1:], CHECKS[0] | {"scores": [0, 5]}], "part of the scale"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(checks, message):
    with pytest.raises(ValidationError, match=message):
        Design.model_validate({"recruiting": {"checks": checks}})


def test_a_study_file_names_its_own_prompts_and_keeps_its_rule(tmp_path):
    (tmp_path / "bank.csv").write_text("prompt_id,domain,prompt\np0,math,One?\n")
    path = tmp_path / "study.toml"
    text = (
        'name = "s"\nprompts = "bank.csv"\n[recruiting]\nmax_missed_checks = 0\n'
        '[[recruiting.checks]]\nprompt_id = "p0"\nresponse = "No."\nscores = [0, 1]\n'
    )
    path.write_text(text.replace("p0", "p9"))
    with pytest.raises(UserError, match="no prompt 'p9'"):
        load_file(path)
    path.write_text(text)
    load_file(path)[0].waves.create(kind="checks", number=0)
    path.write_text(text.replace("[0, 1]", "[0, 2]"))
    with pytest.raises(UserError, match="--amend"):
        load_file(path)
