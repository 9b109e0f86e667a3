"""An audit's page, terminal text, files and cards tell one story."""

import json
from io import StringIO

import pandas as pd
import pytest
from pytest import approx

from analysis.models import AuditResult
from tests.support.audits import answering, import_counts, write_audit
from tests.support.factories import command
from tests.support.fake_service import FakeService
from tests.support.pages import text
from tests.support.rating_frames import REFERENCE

pytestmark = pytest.mark.django_db
PAGE, CARD = "/audits/a/", "/audits/a/card/?line=l&generation=2"
# As release 0.1.0 wrote them.
RELEASED_HEADINGS = {
    "scores": "Checkpoint;Benchmark;Score;Strict;Parsed;SDR;95% interval",
    "nulls": "Null;Observed;Null mean;95% range;99.9%;Ratio;p",
    "intervals": "What is resampled;95% interval",
    "benchmarks": "Benchmark;Mean |SDR|;Null mean;95% range;99.9%;Ratio;p",
    "robustness": "Check;Mean |SDR|;95% interval",
    "dimensions": "Dimension;Mean SDR;95% interval;SD of SDR;95% interval of SD",
    "co_drift": "Dimensions that drift together;Pearson ρ;95% interval;Transitions",
    "ranks": "From one generation to the next;Value;95% interval",
    "flips": "Benchmark;Pass mark;Flips;Chance, 95% interval;Half-life",
    "checkpoints": "Line;Generation;Checkpoint;Size;Revision;Scored",
    "samples": "Benchmark;Dimension;Variant;Data revision;Sample hash",
}


def everywhere(lead):
    printed = (command("analyze_audit", "a"), command("model_card", "a", "l-2"))
    pages = (text(lead, path) for path in (PAGE, CARD, "/studies/"))
    return [*(" ".join(each.split()) for each in printed), *pages]


def table(lead, name):
    return pd.read_csv(StringIO(lead.get(f"{PAGE}{name}.csv").text))


def test_the_largest_fall_leads_though_the_others_stand_still(lead, tmp_path):
    still = {("l", f"still-{n}"): [(300, 500)] * 2 for n in range(3)}
    moved = {("l", "up"): [(100, 500), (200, 500)], ("l", "prime"): [(488, 500), (117, 500)]}
    import_counts(tmp_path, still | moved)
    said = "Scores moved on prime and up. The fall is that of l-2 on prime, from 97.6% to 23.4%."
    assert all(said in each for each in everywhere(lead))
    assert table(lead, "moved")["sdr"].tolist() == approx([-74.2, 20])


@pytest.mark.parametrize(
    ("after", "parsed", "reaudit"),
    [((200, 250), "50.0%", True), ((0, 0), "0.0%", True), ((400, 400), "80.0%", False)],
)
def test_a_fall_in_parsing_leads(lead, tmp_path, after, parsed, reaudit):
    import_counts(tmp_path, {("l", "quiz"): [(400, 500), after]})
    for each in everywhere(lead):
        assert f"Parsing fell for l-2 on quiz, from 100.0% to {parsed} of answers." in each
        assert ("counted as wrong, scores moved on quiz" in each) == reaudit
    assert ("Flagged for re-audit" in text(lead, PAGE)) == reaudit


def test_a_fall_in_parsing_hides_no_other_fall(lead, tmp_path):
    counts = {"a": (200, 250), "b": (300, 375), "c": (50, 500)}
    import_counts(tmp_path, {("l", name): [(400, 500), after] for name, after in counts.items()})
    for each in everywhere(lead):
        assert "for l-2 on a, from 100.0% to 50.0% of answers, and in 1 other case." in each
        assert "The largest fall is that of l-2 on c, from 80.0% to 10.0%." in each


def test_chance_is_no_finding(lead, tmp_path):
    import_counts(tmp_path, {("l", "quiz"): [(400, 495), (392, 492)]})
    assert not any("Parsing fell" in each or "moved on" in each for each in everywhere(lead))


def test_a_pass_mark_reaches_the_card_and_outlasts_the_button(lead, tmp_path):
    import_counts(tmp_path, {("l", "quiz"): [(400, 500), (300, 500)]})
    assert "pass mark, by strict score: l-2" in command("analyze_audit", "a", "--threshold=quiz=.7")
    lead.post(PAGE)
    assert "fail at 70.0%" in text(lead, CARD)
    assert "fail at 70.0%" in command("model_card", "a", "l-2")
    assert "pass at 50.0%" in command("model_card", "a", "l-2", "--threshold=.5")
    command("analyze_audit", "a")
    assert "none set" in command("model_card", "a", "l-2")


@pytest.mark.slow
def test_every_csv_holds_plain_unrounded_numbers(lead):
    command("import_audit", "a", REFERENCE / "audit_counts.csv")
    found = json.loads(command("analyze_audit", "a", "--json"))
    words = {"Line", "line", "Checkpoint", "Benchmark", "Null", "Check", "Dimension", "first"}
    words |= {"second", "measure", "Variant", "Scored", "Sample hash"}
    for name, released in RELEASED_HEADINGS.items():
        read, headings = table(lead, name), released.split(";")
        assert list(read)[: len(headings)] == headings
        texts = set(read.select_dtypes(exclude=["number", "bool"])) - words - {headings[0]}
        assert all("95%" in heading for heading in texts), name
    assert table(lead, "scores")["Score"].tolist() == approx([r["score"] for r in found["scores"]])
    assert "a-scores.csv" in lead.get(f"{PAGE}scores.csv")["Content-Disposition"]


@pytest.mark.slow
def test_figures_keep_every_name_whole(lead, tmp_path):
    lines = [f"meta-llama/Llama-3.1-{n}B-Instruct-Turbo" for n in range(13)]
    counts = [(400, 500), (300, 500)]
    import_counts(tmp_path, {(line, "quiz"): counts for line in lines})
    command("analyze_audit", "a")
    drawn = "".join(lead.get(f"{PAGE}{name}.svg").text for name in ("scores", "scores_2"))
    assert all(line in drawn for line in lines)


def test_a_result_stored_without_cards_still_opens(lead, tmp_path):
    import_counts(tmp_path, {("l", "quiz"): [(400, 500), (300, 500)]})
    found = json.loads(command("analyze_audit", "a", "--json"))
    del found["cards"], found["given_thresholds"]
    AuditResult.objects.update(document_json=json.dumps(found))
    assert "Scores moved by 20.0 points" in text(lead, PAGE)
    assert lead.get(CARD).status_code == 404


def test_the_pages_of_a_run_audit(lead, tmp_path):
    with FakeService(answering) as service:
        command("run_audit", write_audit(tmp_path, map(service.toml, ("good", "bad"))))
    assert "not been analysed yet" in text(lead, PAGE)
    assert lead.post(PAGE).url == PAGE
    page = text(lead, PAGE)
    assert "The fall is that of bad on quiz, from 100.0% to 0.0%." in page
    assert "Model cards good bad Re-audit" in page
    assert "The stated answer" in page
    assert "bad-id-2026-01-01" in text(lead, CARD)
    file = lead.get(CARD.replace("card/", "card.md"))
    assert file.text.strip() == command("model_card", "a", "bad").strip()
    assert "a-bad-card.md" in file["Content-Disposition"]
    lead.logout()
    assert 200 not in {lead.get(CARD).status_code, lead.post(PAGE).status_code}
