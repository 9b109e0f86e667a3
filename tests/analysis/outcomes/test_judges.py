import json
import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import binomtest
from statsmodels.stats.inter_rater import cohens_kappa

from analysis.frames.judgments import JUDGMENT_COLUMNS
from analysis.frames.ratings import RATING_COLUMNS
from analysis.outcomes.inputs import Inputs
from analysis.outcomes.judges import judge_entries
from analysis.results import latest
from analysis.stats.bradley_terry import fit_judge
from analysis.stats.judge_agreement import length_preference, raw_log_odds
from evaluation.design.schema import Design
from evaluation.models import Study
from ratings.access import invite_lead
from tests.support.factories import command
from tests.support.importing import importer

DEFAULTS = {
    "week": 1, "source_week": 1, "judge": "j", "anchor": True, "imported": True, "late": False,
    "first_order": True,
}  # fmt: skip
HEADER = "week,judge,prompt_id,model_a,model_b,verdict,human"


def frame(rows):
    rows = [DEFAULTS | {"prompt": f"p{n}"} | row for n, row in enumerate(rows)]
    return pd.DataFrame(rows, columns=list(JUDGMENT_COLUMNS)).astype(JUDGMENT_COLUMNS)


def verdicts(**by_order):
    """`xy="AAB"` is three prompts with x shown first; T is a tie."""
    return [
        {"prompt": f"p{n}", "model_a": a, "model_b": b, "verdict": letter.replace("T", "Tie")}
        for (a, b), letters in by_order.items()
        for n, letter in enumerate(letters)
    ]


def entry(rows, ratings=()):
    """`ratings` are (prompt, model, score)."""
    scores = [(1, m, p, "", "r", "correctness", score, 1, None) for p, m, score in ratings]
    scores = pd.DataFrame(scores, columns=list(RATING_COLUMNS)).astype(RATING_COLUMNS)
    inputs = Inputs(
        study="s", simulated=True, design=Design(), ratings=scores, judgments=frame(rows)
    )
    return json.loads(json.dumps(judge_entries(inputs, {})[-1], allow_nan=False))


def said(result, words):
    return any(words in note for note in result["notes"])


@pytest.mark.slow
@pytest.mark.django_db
def test_the_prd_judges_agree_with_r(shared):
    command("import_judgments", "prd", shared / "public/prd/judgments.csv")
    ours = json.loads(command("analyze", "prd", "--json"))["judges"]
    reference = json.loads((shared / "reference/prd_judges.json").read_text())["judges"]
    for got, expected in zip(ours, reference, strict=True):
        for key, value in expected.items():
            assert got[key] == pytest.approx(value, abs=1e-4), key
        assert not got["flagged"]
    table = pd.read_csv(shared / "public/prd/judgments.csv").dropna()
    for got, (_, own) in zip(ours, table.groupby("judge"), strict=True):
        card, kappa = got["scorecard"], cohens_kappa(pd.crosstab(own["verdict"], own["human"]))
        assert card["accuracy"]["value"] == pytest.approx((own["verdict"] == own["human"]).mean())
        assert card["kappa"]["value"] == pytest.approx(kappa.kappa)


@pytest.mark.django_db
def test_a_study_of_judgments_alone_prints_and_goes_stale_with_new_ones(tmp_path, client):
    run = importer("import_judgments", tmp_path, HEADER)
    run("1,[j],p1,x,y,A,", "1,[j],p1,y,x,A,")
    output = command("analyze", "weekly")
    assert "[j] (flagged)" in output
    assert "The judge said A on every anchor." in output
    client.post(invite_lead("lead"))
    assert "decides 0% of the pairs alike in both orders" in client.get("/studies/weekly/").text
    run("2,[j],p1,x,y,A,", "2,[j],p1,y,x,B,")
    command("analyze", "weekly", "--quiet")
    assert "decides 100% of the pairs alike in both orders" in client.get("/studies/weekly/").text
    study = Study.objects.get()
    assert not latest(study).stale
    run("1,[j],p1,x,y,A,B")
    assert latest(study).stale


@pytest.mark.django_db
def test_imported_texts_give_the_preference_for_length(tmp_path):
    run = importer("import_judgments", tmp_path, f"{HEADER},response_a,response_b")
    run("1,j,p1,x,y,A,B,A long answer,Short", "1,j,p1,y,x,B,A,,", "1,j,p2,x,y,A,A,No,It is not so")
    length = json.loads(command("analyze", "weekly", "--json"))["judges"][0]["length_preference"]
    assert (length["longer_wins"], length["human_longer_wins"]) == pytest.approx((2 / 3, 0))
    with pytest.raises(CommandError, match="has another text"):
        run("1,j,p2,y,x,A,B,No,It is not so")


def test_twelve_pairs_that_always_go_to_a_show_a_bias():
    result = entry(verdicts(xy="A" * 56 + "B" * 44, yx="A" * 12 + "B" * 44 + "A" * 44))
    card = result["scorecard"]
    assert (card["always_first"], card["always_second"]) == (12, 0)
    assert card["order_p"] == pytest.approx(binomtest(12, 12).pvalue)
    assert result["position_bias"] == pytest.approx(math.log(56 / 44))
    # Bonett and Price give 0.047 to 0.188 for the two orders' difference, which is about tanh(β/2).
    assert (result["low"], result["high"]) == pytest.approx((0.094, 0.381), abs=0.01)
    wilson = binomtest(88, 100).proportion_ci(method="wilson")
    assert list(card["consistency"].values()) == pytest.approx([0.88, *wilson, 100])
    consistent = entry(verdicts(xy="AAB", yx="BBA"))
    assert consistent["low"] < -1 < 1 < consistent["high"]


def test_the_scorecard_keeps_domains_apart_and_counts_a_pair_once():
    rows = verdicts(xy="AAAABBT", yx="BBAAAAT")  # people prefer x, and say so in one order
    rows = [
        row
        | {"domain": "easy" if row["prompt"] < "p4" else "hard"}
        | {"human": "A" if row["model_a"] == "x" else None}
        for row in rows
    ]
    card = entry(rows)["scorecard"]
    parts = ("accuracy", "accuracy_without_ties", "accuracy_both_orders", "consistency")
    assert [card[part]["n"] for part in parts] == [14, 12, 7, 7]
    assert [card[part]["value"] for part in parts] == pytest.approx([6 / 14, 0.5, 2 / 7, 5 / 7])
    assert [own["accuracy"]["value"] for own in card["domains"].values()] == [0.75, 0]


def test_kappa_is_that_of_the_textbook_example():
    cells = {("A", "A"): 20, ("A", "B"): 5, ("B", "A"): 10, ("B", "B"): 15}
    pair = {"model_a": "x", "model_b": "y"}
    rows = [pair | {"verdict": v, "human": h} for (v, h), n in cells.items() for _ in range(n)]
    card = entry(rows)["scorecard"]
    expected = cohens_kappa([[20, 5], [10, 15]])
    assert card["kappa"]["value"] == pytest.approx(0.4)
    assert card["kappa"]["low"] == pytest.approx(expected.kappa_low, abs=0.02)
    assert card["consistency"] is card["order_p"] is None


def test_two_models_give_the_closed_form():
    result = entry(verdicts(xy="AAAAB", yx="AABBT"))
    one, other = math.log(4), 0  # the log-odds of A in each order
    assert result["position_bias"] == pytest.approx((one + other) / 2)
    assert result["strengths"] == pytest.approx({"x": one / 4, "y": -one / 4})
    assert result["se"] == pytest.approx(math.sqrt(1 / (5 * 0.16) + 1 / (5 * 0.25)) / 2)
    assert not result["flagged"]
    assert result["tau_raw"] is result["human_strengths"] is None
    assert said(result, "have no ratings")


def test_a_judge_that_always_says_a_is_flagged_and_finite():
    result = entry([row | {"human": "A"} for row in verdicts(xy="AAAA", yx="AAAA")])
    assert result["flagged"]
    assert result["position_bias"] == pytest.approx(math.log(4.5 / 0.5))
    assert result["strengths"] == pytest.approx({"x": 0, "y": 0}, abs=1e-9)
    assert result["low"] is result["tau_both_orders"] is None


def test_a_model_that_always_wins_is_flagged_and_a_single_tie_ends_that():
    others = {"yz": "ABAB", "zy": "ABBA", "xz": "AAAA", "zx": "BBBB", "yx": "BBBB"}
    result = entry(verdicts(xy="AAAA", **others))
    assert result["flagged"]
    assert 1 < result["strengths"]["x"] < 3
    assert result["strength_intervals"]["x"] == {"low": None, "high": None}
    assert not entry(verdicts(xy="AAAT", **others))["flagged"]


def test_groups_that_never_met_have_a_position_bias_and_no_strengths():
    rows = verdicts(xy="AAB", yx="AAB", vw="AAB", wv="AAB")
    result = entry([row | {"human": "Tie"} for row in rows])
    assert result["position_bias"] == pytest.approx(math.log(2))
    assert result["strengths"] is result["human_strengths"] is result["tau_raw"] is None
    assert said(result, "never compared")
    assert said(result, "every pair as a tie")


def test_one_order_alone_cannot_show_a_position_bias():
    result = entry([row | {"human": row["verdict"]} for row in verdicts(xy="AAB")])
    assert result["position_bias"] is result["tau_corrected"] is result["tau_both_orders"] is None
    assert said(result, "position cannot be told from strength")
    assert result["tau_raw"] == pytest.approx(1)
    half = math.log(2) / 2
    assert result["human_strengths"] == pytest.approx({"x": half, "y": -half})


def test_unreadable_verdicts_and_a_judge_without_pairs_give_reasons():
    result = entry([{"model_a": "x", "model_b": "y", "human": "A"}])
    assert (result["verdicts"], result["missing"], result["position_bias"]) == (0, 1, None)
    assert said(result, "no anchor has a verdict")
    assert said(result, "adding one tie per pair")
    design, notes = Design(judge={"provider": "local", "model": "m"}), {}
    alone = Inputs(study="s", simulated=True, design=design, ratings=pd.DataFrame())
    assert judge_entries(alone, notes) == []
    assert "two models" in notes["judges"][0]


def test_the_fit_takes_anchors_and_tau_the_other_pairs_by_their_mean_scores():
    anchors = verdicts(xy="AAB", yx="AAB")
    pair = {"model_a": "x", "model_b": "y", "anchor": False}
    others = [pair | {"prompt": p, "verdict": v} for p, v in (("q", "A"), ("r", "B"), ("s", "A"))]
    ratings = [("q", "x", 5), ("q", "x", 2), ("q", "y", 3), ("r", "x", 0), ("r", "y", 1)]
    ratings += [("p0", "x", 0), ("p0", "y", 5), ("s", "x", 0)]
    result = entry(anchors + others, ratings)
    assert result["position_bias"] == pytest.approx(math.log(2))
    assert result["tau_raw"] == pytest.approx(1)


def test_repeats_of_fixed_pairs_measure_drift_and_nothing_else():
    pairs = [row | {"fixed_pair": n} for n, row in enumerate(verdicts(xy="AB", yx="BT"))]
    again = [row | {"week": 2, "verdict": "B"} for row in pairs]
    own = [row | {"week": 2, "source_week": 2} for row in verdicts(xy="AAB", yx="AAB")]
    result = entry([row | {"imported": False} for row in pairs + again + own])
    assert result["position_bias"] == pytest.approx(math.log(2))
    assert result["drift"] == {"baseline_week": 1, "pairs": 4, "changed": 2, "shift": -1.5 / 4}


def test_raw_log_odds_come_from_probabilities_where_there_are_any():
    rows = [
        {"verdict": "A", "p_a": 0.6, "p_b": 0.1, "p_tie": 0.2, "p_floor": 0.01},
        {"verdict": "B", "p_b": 0.9, "p_floor": 0.001},
        {"verdict": "A", "p_a": 1.0, "p_floor": 1.0},
        *({"verdict": verdict} for verdict in ("A", "Tie", "B", None)),
    ]
    expected = np.log([0.7 / 0.2, 0.001 / 0.9, 1e9, 3, 1, 1 / 3, np.nan])
    assert raw_log_odds(frame(rows)) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("bias", [0, 0.8])
def test_a_taste_for_length_is_told_from_longer_answers_being_better(bias):
    random = np.random.default_rng(1)
    a, b = random.integers(50, 2000, (2, 3000))
    doublings = np.log2((a + 1) / (b + 1))
    h = np.sign(doublings + random.normal(size=3000))
    y = (random.random(3000) < expit(0.3 + h + bias * doublings)).astype(float)
    columns = {"prompt": range(3000), "y": y, "h": h, "length_a": a, "length_b": b}
    result = length_preference(pd.DataFrame(columns))
    assert result.low < bias < result.high < result.low + 0.4
    assert result.longer_wins > 0.6
    assert result.human_longer_wins == pytest.approx(np.mean((h == np.sign(doublings))[a != b]))


@pytest.mark.slow
def test_intervals_cover_the_truth_though_both_orders_repeat_each_other():
    random, covered = np.random.default_rng(2), []
    for _ in range(150):
        quality = random.gumbel(size=(30, 3)) + np.array([0.5, 0, -0.5])  # Bradley–Terry, exactly
        rows = [
            (prompt, a, b, float(quality[prompt, a] - quality[prompt, b] > -0.4))
            for prompt in range(30)
            for a, b in permutations(range(3), 2)
        ]
        fit = fit_judge(pd.DataFrame(rows, columns=["prompt", "model_a", "model_b", "y"]))
        bias, best = fit.position_bias, fit.strengths["0"]
        covered.append((bias.low < 0.4 < bias.high, best.low < 0.5 < best.high))
    assert np.mean(covered, axis=0).min() >= 0.91


_ROW = st.fixed_dictionaries(
    {
        "prompt": st.sampled_from("pqrs"),
        "pair": st.sampled_from(list(permutations("xyz", 2))),
        "verdict": st.sampled_from(["A", "A", "B", "Tie", None]),
        "human": st.sampled_from(["A", "B", "Tie", None]),
        "length_a": st.integers(0, 3),
        "length_b": st.integers(0, 3),
    }
)
_ROWS = st.lists(_ROW, min_size=6, max_size=24, unique_by=lambda row: (row["prompt"], row["pair"]))


def flat(value, names, path=()):
    if not isinstance(value, dict):
        return {path: value}
    parts = [flat(item, names, (*path, names.get(key, key))) for key, item in value.items()]
    return {key: item for part in parts for key, item in part.items()}


def named(rows, names):
    return [r | {"model_a": names[r["pair"][0]], "model_b": names[r["pair"][1]]} for r in rows]


@pytest.mark.slow
@settings(max_examples=25)
@given(_ROWS, st.randoms(use_true_random=False))
def test_row_order_and_names_change_nothing(rows, random):
    names = {"x": "zeta", "y": "alpha", "z": "mu"}
    shuffled = random.sample(rows, len(rows))
    renamed = named([row | {"prompt": str(-ord(row["prompt"]))} for row in shuffled], names)
    before, after = entry(named(rows, {name: name for name in names})), entry(renamed)
    assert before.pop("notes") == after.pop("notes")
    assert flat(after, {}) == pytest.approx(flat(before, names), abs=1e-6)


@pytest.mark.slow
@settings(max_examples=25)
@given(_ROWS)
def test_naming_the_other_model_first_turns_the_position_bias_and_nothing_else(rows):
    other, names = {"A": "B", "B": "A", "Tie": "Tie", None: None}, {name: name for name in "xyz"}
    mirrored = [
        row
        | {"pair": row["pair"][::-1], "length_a": row["length_b"], "length_b": row["length_a"]}
        | {"verdict": other[row["verdict"]], "human": other[row["human"]]}
        for row in rows
    ]
    before, after = entry(named(rows, names)), entry(named(mirrored, names))
    turned = {"position_bias": "position_bias", "low": "high", "high": "low"}
    after |= {key: after[source] and -after[source] for key, source in turned.items()}
    card = after["scorecard"]
    card["always_first"], card["always_second"] = card["always_second"], card["always_first"]
    assert len(before.pop("notes")) == len(after.pop("notes"))
    assert flat(after, {}) == pytest.approx(flat(before, {}), abs=1e-6)
