"""Comparisons by people, in this process."""

from django.db.models import F, TextField, Value
from django.db.models.functions import Cast, Concat

from ratings.models import PairTask
from ratings.pairs import actions
from ratings.pairs.comparisons import open_comparison
from tests.support.factories import make_study, make_wave


def make_comparison(prompts=4, identical=(), name="weekly", **sections):
    """Of model-a with model-b, whose answers say "New", in a study with no panel."""
    sections.setdefault("rating", {"raters_per_response": 0})
    wave = make_wave(make_study(name, prompts, **sections))
    changed = wave.responses.filter(model__name="model-b").exclude(prompt__key__in=identical)
    changed.update(
        text=Concat(Value("New "), Cast(F("prompt"), TextField()), output_field=TextField())
    )
    return compare_models(wave)


def compare_models(wave):
    base, candidate = wave.study.study_models.order_by("pk")[:2]
    return open_comparison((base, wave), (candidate, wave), margin=0.25, opened_by="a test")


def judge(rater, for_candidate, pair_id=None):
    """Judge a pair, or else the next, as one who prefers the candidate by so much. Gives its id."""
    pair_id = pair_id or actions.next_pair(rater).pair.id
    candidate_left = PairTask.objects.get(public_id=pair_id).pair.candidate_left
    actions.prefer(rater, pair_id, -for_candidate if candidate_left else for_candidate)
    return pair_id
