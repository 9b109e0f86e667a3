import json
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from analysis.frames.ratings import RATING_COLUMNS
from analysis.frames.scores import IMPORTED_COLUMNS
from analysis.outcomes.build import build_document
from analysis.outcomes.inputs import Inputs
from analysis.sections.contents import terminal_document
from analysis.sections.ranking import headline
from analysis.stats.groups import tied_groups
from analysis.typeset.terminal import as_terminal_text
from evaluation.design.schema import Design
from tests.support.factories import command


def analysed(rows=(), **more):
    """`rows` are (week, model, prompt, rater, score)."""
    rows = [(w, m, f"p{p}", "", f"r{r}", "correctness", s, w, None) for w, m, p, r, s in rows]
    ratings = pd.DataFrame(rows, columns=list(RATING_COLUMNS)).astype(RATING_COLUMNS)
    design = Design(rating={"scale": (0, 100)})
    inputs = Inputs(study="s", simulated=True, design=design, ratings=ratings, **more)
    return json.loads(json.dumps(build_document(inputs), allow_nan=False))


def test_pairing_tells_apart_what_the_means_intervals_do_not():
    random = np.random.default_rng(1)
    ease = random.integers(20, 70, 20)
    scores = {m: ease + d + random.integers(0, 4, 20) for m, d in (("a", 0), ("b", 0), ("c", 3))}
    rows = [(1, m, p, 1, int(s)) for m, own in scores.items() for p, s in enumerate(own)]
    results = analysed([*rows, (1, "lone", 0, 1, 5)])
    (found,) = results["ranking"]["measures"]
    assert found["models"][0]["low"] < found["models"][2]["mean"]
    assert list(map(sorted, found["groups"])) == [["c"], ["a", "b"]]
    pairs = [pair for pair in found["differences"] if pair["other"] != "lone"]
    tests = [stats.ttest_rel(scores[pair["model"]], scores[pair["other"]]) for pair in pairs]
    corrected = multipletests([test.pvalue for test in tests], method="holm")[1]
    for pair, test, p_holm in zip(pairs, tests, corrected, strict=True):
        expected = (*test.confidence_interval(), p_holm)
        assert (pair["low"], pair["high"], pair["p_holm"]) == pytest.approx(expected)
    text = as_terminal_text(terminal_document(results, Design().rating))
    assert "On correctness, c is better than every other model that could be tested." in text
    assert "in common with others: lone." in text
    assert not re.search("It cannot be told|Change points|Stability|ICC", text)
    assert analysed([*rows, (2, "a", 0, 1, 5)])["ranking"] is None


def test_a_lenient_rater_makes_no_winner():
    random = np.random.default_rng(2)
    seats = [("lucky", p, 1 if p < 24 else 2) for p in range(30)]
    seats += [("good", p, 2 if p < 24 else 1) for p in range(30)]
    rows = [
        (1, m, p, r, int(40 + 20 * (r == 1) + 3 * (m == "good") + random.integers(0, 3)))
        for m, p, r in seats
    ]
    (found,) = analysed(rows)["ranking"]["measures"]
    good, lucky = found["models"]
    assert (good["model"], good["rank"], lucky["rank"]) == ("good", 1, 2)
    assert good["mean"] - lucky["mean"] == pytest.approx(3 - 0.6 * 20, abs=0.7)
    assert good["adjusted"]["mean"] - lucky["adjusted"]["mean"] == pytest.approx(3, abs=0.7)
    assert found["differences"][0]["doubtful"]
    assert found["groups"] == [["good", "lucky"]]


def test_without_ratings_a_measure_ranks_in_its_own_direction():
    row = {"week": 1, "domain": "", "measure": "errors", "lower_is_better": True}
    rows = [
        row | {"model": model, "prompt": f"p{p}", "value": float(p < wrong)}
        for model, wrong in (("a", 9), ("b", 1))
        for p in range(20)
    ]
    scores = pd.DataFrame(rows, columns=list(IMPORTED_COLUMNS)).astype(IMPORTED_COLUMNS)
    results = analysed(imported_scores=scores)
    assert headline(results) == "On errors, b is better than a."
    (pair,) = results["ranking"]["measures"][0]["differences"]
    assert (pair["difference"], pair["p"]) == pytest.approx((-0.4, stats.binomtest(8, 8).pvalue))


@given(st.sets(st.sampled_from(list(map(frozenset, combinations("abcdef", 2))))))
def test_two_models_share_a_group_exactly_when_they_are_not_apart(apart):
    groups = tied_groups("abcdef", apart)
    assert {model for group in groups for model in group} == set("abcdef")
    for pair in map(frozenset, combinations("abcdef", 2)):
        assert any(pair <= set(group) for group in groups) == (pair not in apart)


@pytest.mark.slow
@pytest.mark.django_db
def test_the_report_of_real_ratings_from_one_round(shared, tmp_path):
    file = shared / "public/rankme/ratings.csv"
    command("import_ratings", "s", file, "--scale", "1-6", "--primary", "informativeness")
    command("report", "s", "--out", tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "slug2slug ranks first, but cannot be told apart from baseline." in page
    assert not re.search("It cannot be told|Change points|Service changes|alarm", page)
    captions = re.findall(r"<figcaption>(\w+ \d+)\. ", page)
    assert captions == ["Figure 1", *(f"Table {n + 1}" for n in range(page.count("<table")))]
    plain = pd.read_csv(file).groupby(["criterion", "model", "prompt_id"])["score"].mean()
    ours = pd.read_csv(tmp_path / "tables/ranking.csv").set_index(["measure", "model"])["mean"]
    assert ours.to_dict() == pytest.approx(plain.groupby(level=[0, 1]).mean().to_dict())
    for name in ("tables/contrasts.csv", "tables/icc.tex", "figures/secondary-1-naturalness.svg"):
        assert (tmp_path / name).exists()
