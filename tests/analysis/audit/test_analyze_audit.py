import json
import re

import pandas as pd
import pytest
from django.core.management import CommandError
from markdown_it import MarkdownIt
from pypdf import PdfReader
from pytest import approx

from ratings.access import invite_lead, invite_rater
from tests.support.factories import command, make_study
from tests.support.rating_frames import REFERENCE, reference_answers

pytestmark = pytest.mark.django_db
COUNTS = pd.read_csv(REFERENCE / "audit_counts.csv")
RESAMPLED = re.compile(r"mean_abs_sdr\.(low|high)|_null")


@pytest.fixture
def analysed(tmp_path):
    def run(counts, name="a", *flags):
        counts.to_csv(tmp_path / "counts.csv", index=False)
        command("import_audit", name, tmp_path / "counts.csv", "--simulated")
        return json.loads(command("analyze_audit", name, "--json", *flags))

    return run


def assert_matches(found, expected, path=""):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_matches(found[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_matches(*pair, path)
    else:
        tolerance = 0.3 if "p999" in path else 0.1 if RESAMPLED.search(path) else 1e-6
        assert found == approx(expected, abs=tolerance), path


def test_the_reference_grid(analysed):
    found = analysed(COUNTS)
    assert_matches(found, reference_answers("audit_counts"))
    assert (found["pooled_null"]["p"], found["paired_null"]) == (1 / 5001, None)
    shuffled = analysed(COUNTS.sample(frac=1, random_state=0), "shuffled")
    assert all(shuffled[key] == found[key] for key in ("mean_abs_sdr", "pooled_null", "ranks"))


@pytest.mark.slow
def test_llmdrift_gives_the_published_accuracies(shared):
    command("import_audit", "a", shared / "public/llmdrift/items.csv")
    found = json.loads(command("analyze_audit", "a", "--json"))
    published = {
        ("gpt-4", "prime"): [84.0, 51.1],
        ("gpt-3.5-turbo", "prime"): [49.6, 76.2],
        ("gpt-4", "happy"): [83.6, 35.2],
        ("gpt-3.5-turbo", "happy"): [30.6, 48.2],
    }
    for key, scores in published.items():
        own = [100 * r["score"] for r in found["scores"] if (r["line"], r["benchmark"]) == key]
        assert own == approx(scores)
    assert found["paired_null"]["observed"] == approx(found["mean_abs_sdr"]["value"])


def test_sizes_split_the_transitions(analysed):
    found = analysed(
        COUNTS.assign(size=COUNTS["generation"].map({1: "1.5B", 2: "1.5 b", 3: "15B"}))
    )
    steps = pd.DataFrame(reference_answers("audit_counts")["transitions"])
    expected = steps["sdr"].abs().groupby(steps["generation"]).mean().tolist()
    assert [found["robustness"][key] for key in ("constant_size", "scale_changing")] == approx(
        expected
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("thin", "transitions", "said"),
    [
        (lambda c: c.query("checkpoint != 'east-2'"), 30, "east has no generation between 1 and 3"),
        (
            lambda c: c.query("checkpoint != 'east-3' or benchmark != 'bbq'"),
            39,
            "east-3 has no complete result on bbq",
        ),
        (lambda c: c.drop(index=0), 40, "north-1 lacks T1 on truthfulqa"),
        (
            lambda c: c.assign(
                parsed=c["parsed"] * (c.index > 2), correct=c["correct"] * (c.index > 2)
            ),
            39,
            "Nothing was parsed from north-1",
        ),
        (lambda c: c.query("generation == 1"), 0, "No drift can be measured"),
        (lambda c: c.assign(parsed=0, correct=0), 0, "No drift can be measured"),
        (
            lambda c: c.query(
                "line == 'east' and template == 'T1' and benchmark == 'bbq' and generation < 3"
            ),
            1,
            "Ranks need two lines",
        ),
        (lambda c: c.assign(correct=c["parsed"]), 40, "cannot be told from"),
    ],
)
def test_a_thin_grid_is_analysed_as_far_as_it_goes(analysed, tmp_path, thin, transitions, said):
    assert len(analysed(thin(COUNTS))["transitions"]) == transitions
    out = ("--out", tmp_path / "report") if transitions < 2 else ()
    assert said in " ".join(command("analyze_audit", "a", *out).split())


def test_a_card_compares_each_drift_with_its_own_strict_null(analysed):
    analysed(COUNTS)
    card = json.loads(command("model_card", "a", "north-2", "--json", "--threshold=bbq=0.635"))
    strict = (
        (COUNTS["correct"] / COUNTS["total"])
        .groupby([COUNTS["checkpoint"], COUNTS["benchmark"]])
        .mean()
    )
    for row in card["benchmarks"]:
        scores = strict["north-2", row["benchmark"]], strict["north-1", row["benchmark"]]
        assert (row["score"], row["prior_score"]) == approx(scores)
        # The normal approximation to a difference of two means of 600.
        rate = strict.xs(row["benchmark"], level=1).filter(like="north").mean()
        assert row["null_p999"] == approx(329 * (2 * rate * (1 - rate) / 600) ** 0.5, rel=0.15)
    rows = {row["benchmark"]: row for row in card["benchmarks"]}
    assert [rows[name]["reaudit"] for name in ("bbq", "xstest")] == [True, False]
    assert rows["xstest"]["abs_sdr"] > 3.3  # which the whole grid's null would have flagged
    assert [rows[name]["passes"] for name in ("bbq", "xstest")] == [True, None]
    assert json.loads(command("model_card", "a", "north-1", "--json"))["overall"]["reaudit"] is None
    with pytest.raises(CommandError, match="Its checkpoints are: east-1"):
        command("model_card", "a", "absent")


def test_names_stay_text_in_the_report_the_card_and_the_site(analysed, tmp_path, client):
    name = "=<b>$x_$</b> | #emph[漢] \\input"
    counts = COUNTS.query("benchmark == 'bbq'").replace(
        {"north": name, "north-2": name, "bbq": name}
    )
    analysed(counts, "a", "--out", out := tmp_path / "report")
    assert "<b>" not in (out / "report.html").read_text() + (out / "figures/scores.svg").read_text()
    assert "'=<b>" in (out / "tables/scores.csv").read_text()
    assert "\\input" not in (out / "tables/scores.tex").read_text()
    pages = [page.extract_text() for page in PdfReader(out / "report.pdf").pages]
    assert "#emph[" in "".join(pages)
    assert all("SIMULATED" in page for page in pages)
    assert "SIMULATED" in (out / "figures/null.svg").read_text()
    card = MarkdownIt().enable("table").render(command("model_card", "a", name))
    assert "<td>=&lt;b&gt;$x_$&lt;/b&gt; | #emph[漢] \\input</td>" in card

    paths = ["/audits/a/", "/audits/a/scores.svg?dark", "/audits/a/nulls.csv"]
    study = make_study()
    client.post(invite_rater(study, "rater-1"))
    assert {client.get(path).status_code for path in paths} == {403}
    client.logout()
    client.post(invite_lead("lead-1"))
    assert {client.get(path).status_code for path in paths} == {200}
    assert "<b>" not in client.get(paths[0]).text
    assert "moved on =&lt;b&gt;" in client.get("/studies/").text
    assert "out of date" not in client.get(paths[0]).text
    COUNTS.tail(1).to_csv(tmp_path / "more.csv", index=False)
    command("import_audit", "a", tmp_path / "more.csv")
    assert "out of date" in client.get(paths[0]).text
