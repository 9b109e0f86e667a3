"""Opening a comparison, several raters at work on it, and the order in which it is read."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import F

from evaluation.common.errors import UserError
from evaluation.models import Response
from ratings.access.invitations import admit_rater, revoke_rater
from ratings.models import Comparison, Pair, PairTask, Preference
from ratings.pairs import actions, comparisons
from ratings.pairs.judgments import judgments_in_order
from ratings.pairs.pool import HOLD
from ratings.tasks.revisions import RatingClosedError
from tests.support.factories import make_study, make_wave
from tests.support.pairs import compare_models, judge, make_comparison

pytestmark = pytest.mark.django_db


def raters_of(comparison, count):
    return [admit_rater(comparison.study, f"rater-{n}") for n in range(count)]


def take(rater):
    """The id and the place of the rater's next pair."""
    pair = actions.next_pair(rater).pair
    return pair and (pair.id, PairTask.objects.get(public_id=pair.id).pair.place)


def pairs_waiting(comparison):
    return comparison.pairs.filter(state=Pair.State.WAITING).count()


def read(comparison):
    return [(judged.place, judged.preference) for judged in judgments_in_order(comparison)]


def let_the_holds_lapse():
    PairTask.objects.update(shown_at=F("shown_at") - HOLD)


@pytest.fixture
def listen():
    """Puts one function in the place of whatever decides that a comparison is over."""
    signal = comparisons.judged
    before, signal.receivers = signal.receivers, []
    yield lambda function: signal.connect(lambda comparison, **_: function(comparison), weak=False)
    signal.receivers = before


def test_the_order_and_the_sides_follow_from_the_seed():
    def layout(name, seed):
        pairs = make_comparison(60, name=name, seed=seed).pairs.order_by("place")
        return list(pairs.values_list("base__prompt__key", "candidate_left"))

    keys, on_the_left = zip(*layout("one", 1), strict=True)
    assert list(zip(keys, on_the_left, strict=True)) == layout("same", 1) != layout("other", 2)
    assert sorted(keys) == sorted(f"p{n}" for n in range(60))
    assert list(keys) not in (sorted(keys), [f"p{n}" for n in range(60)])
    assert 18 <= sum(on_the_left) <= 42  # three standard deviations of a fair coin


def test_opening_again_changes_nothing():
    comparison = make_comparison()
    assert compare_models(comparison.base_wave) == comparison
    assert comparison.pairs.count() == 4


def test_sides_with_no_prompt_in_common_are_refused():
    wave = make_wave(make_study())
    wave.responses.filter(model__name="model-b").update(status=Response.Status.FAILED)
    with pytest.raises(UserError, match="nothing to compare"):
        compare_models(wave)
    assert not Comparison.objects.exists()


def test_identical_answers_are_ties_that_nobody_sees():
    comparison = make_comparison(identical=("p0", "p1", "p3"))
    (rater,) = raters_of(comparison, 1)
    judge(rater, 2)
    assert take(rater) is None
    found = {j.prompt_id: (j.preference, j.rater) for j in judgments_in_order(comparison)}
    assert found == {"p0": (0, None), "p1": (0, None), "p2": (2, "R01"), "p3": (0, None)}


def test_a_quick_judgment_is_not_read_before_a_slow_one():
    comparison = make_comparison()
    slow, quick = raters_of(comparison, 2)
    held, _ = take(slow)
    judge(quick, 1), judge(quick, 2)
    assert (take(slow), read(comparison)) == ((held, 1), [])
    judge(slow, -1)
    assert (read(comparison), pairs_waiting(comparison)) == ([(1, -1), (2, 1), (3, 2)], 1)


def test_an_abandoned_pair_goes_to_the_next_rater_and_a_late_answer_is_kept_as_a_spare():
    comparison = make_comparison()
    slow, quick = raters_of(comparison, 2)
    abandoned, _ = take(slow)
    assert take(quick)[1] == 2
    let_the_holds_lapse()
    judge(quick, 1)
    assert (take(quick)[1], take(slow)[1]) == (1, 3)
    taken_over = judge(quick, 2)
    judge(slow, -2, abandoned)
    judge(quick, 1, taken_over)
    assert read(comparison) == [(1, 1), (2, 1)]
    assert Preference.objects.count() == 4
    actions.decline(quick, taken_over, "I misread it.")
    assert read(comparison) == [(1, -2), (2, 1)]


def test_a_rater_who_comes_back_holds_their_pair_again_but_a_revoked_one_does_not():
    first, second, third = raters_of(make_comparison(), 3)
    held = take(first)
    let_the_holds_lapse()
    assert (take(first), take(second)[1]) == (held, 2)
    revoke_rater(first)
    assert take(third)[1] == 1


def test_a_declined_pair_goes_to_one_more_rater_and_is_then_left_out():
    comparison = make_comparison(6)
    first, second, third = raters_of(comparison, 3)
    (declined, _), _, _ = take(first), take(second), take(third)
    actions.decline(first, declined, "Not my language.")
    judge(second, 1)
    again, place = take(second)
    assert (place, read(comparison)) == (1, [])
    actions.decline(second, again, "Nor mine.")
    assert read(comparison) == [(2, 1)]
    judge(first, -1, declined)
    assert read(comparison) == [(1, -1), (2, 1)]


def test_a_lone_raters_decline_does_not_stall_the_end(listen):
    listen(lambda c: pairs_waiting(c) or comparisons.end_comparison(c, "undecided", {}))
    comparison = make_comparison(2)
    rater, _absent = raters_of(comparison, 2)
    judge(rater, 1)
    assert actions.decline(rater, take(rater)[0], "Too hard.").pair is None
    comparison.refresh_from_db()
    assert (comparison.verdict, read(comparison)) == ("undecided", [(1, 1)])


def test_after_the_end_an_answer_on_screen_is_kept_and_nothing_changes(listen):
    listen(lambda c: read(c) and comparisons.end_comparison(c, "worse", {"pairs": 1}))
    comparison = make_comparison()
    first, second = raters_of(comparison, 2)
    (deciding, _), (on_screen, _) = take(first), take(second)
    judge(first, -2)
    assert take(first) is None
    judge(second, 2, on_screen)
    judge(first, -2, deciding)  # a repeat
    with pytest.raises(RatingClosedError):
        judge(first, 1, deciding)
    assert (read(comparison), Preference.objects.count()) == ([(1, -2)], 2)
    assert actions.next_pair(first).previous is None
    assert not comparisons.end_comparison(comparison, "better", {})
    assert (comparison.verdict, comparison.outcome) == ("worse", {"pairs": 1})


def test_a_fault_in_the_stopping_rule_loses_no_answer(listen, caplog):
    comparison = make_comparison()
    listen(lambda _: 1 / 0)
    judge(*raters_of(comparison, 1), 1)
    assert read(comparison) == [(1, 1)]
    assert "division by zero" in caplog.text


@pytest.mark.django_db(transaction=True)
def test_raters_at_work_at_once_never_share_a_pair(listen):
    def work(rater):
        try:
            while pair := actions.next_pair(rater).pair:
                judge(rater, 1, pair.id)
        finally:
            connection.close()

    comparison = make_comparison(12)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, raters_of(comparison, 3)))
    assert (PairTask.objects.count(), len(read(comparison))) == (12, 12)
