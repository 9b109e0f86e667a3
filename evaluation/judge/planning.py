"""Planning a wave's judgments. Planning again adds only the pairs that have become possible."""

from collections import defaultdict
from itertools import combinations
from math import comb
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count

from evaluation.common.seeds import derive_seed
from evaluation.design.judge_spec import Judging
from evaluation.judge.asking import message_for
from evaluation.judge.draws import evenly_over_domains
from evaluation.masking import model_names
from evaluation.models import FixedPair, Judge, Judgment, Prompt, Response, Study, Wave

_ROUND = 2**29  # positions: the fixed pairs, then all pairs as drawn, then reversed


class _Pair(NamedTuple):
    """In its drawn order."""

    response_a: int
    response_b: int
    prompt: int
    names: tuple[str, ...]  # domain, prompt id and models, which seed its draws


@transaction.atomic
def plan_judging(wave: Wave) -> None:
    """Add a pending judgment for every pair of the wave's answers, and for the fixed pairs."""
    study, settings = wave.study, wave.study.design.judge
    if settings is None or not wave.responses.rateable().exists():
        return
    judge, _ = Judge.objects.select_for_update().get_or_create(study=study, name=settings.name)
    seed = derive_seed(study.design.seed, "judge", wave.number)
    pairs = _pairs(wave, seed)
    _fix_pairs(wave, pairs, settings, seed)
    fixed = study.fixed_pairs.filter(response_a__wave__number__lte=wave.number)
    numbers = {(a, b): n for a, b, n in fixed.values_list("response_a", "response_b", "number")}
    anchors = _anchors(wave, judge, settings, seed)
    units = {pair: {"position": number} for pair, number in numbers.items()}
    for a, b, prompt, names in pairs:
        place, anchor = derive_seed(seed, "position", *names) % _ROUND, prompt in anchors
        units[a, b] = {"position": numbers.get((a, b), _ROUND + place), "anchor": anchor}
        if settings.both_orders:
            units[b, a] = {"position": 2 * _ROUND + place, "anchor": anchor, "first_order": False}
    planned = set(wave.judgments.filter(judge=judge).values_list("response_a", "response_b"))
    Judgment.objects.bulk_create(
        Judgment(wave=wave, judge=judge, response_a_id=a, response_b_id=b, **fields)
        for (a, b), fields in units.items()
        if (a, b) not in planned
    )


def expected_judge_calls(study: Study, wave: Wave | None = None) -> int:
    """The judge's calls still to come once `wave`, or a new one, has all its responses."""
    if (settings := study.design.judge) is None:
        return 0
    repeats, answered = study.fixed_pairs.all(), 0
    if wave and wave.pk and wave.responses.exists():
        pairs = sum(comb(models, 2) for models in _models_by_prompt(wave).values())
        own = wave.judgments.filter(judge__name=settings.name)
        answered = own.filter(status=Judgment.Status.DONE).count()
    else:
        asked = study.prompts.filter(retired=False).exclude(text="")
        pairs = asked.count() * comb(len(study.design.models), 2)
    if wave:
        repeats = repeats.filter(response_a__wave__number__lt=wave.number)
    return max(0, pairs * (2 if settings.both_orders else 1) + repeats.count() - answered)


def _pairs(wave: Wave, seed: int) -> list[_Pair]:
    answers = defaultdict(list)
    shown = wave.responses.rateable().exclude(prompt__text="")
    columns = ("prompt", "prompt__domain", "prompt__key", "model__name", "pk")
    for prompt, domain, key, model, pk in shown.values_list(*columns):
        answers[prompt, domain, key].append((model, pk))
    # An amended seed must not turn round the pairs that are already planned or fixed.
    drawn = wave.judgments.filter(judge__imported=False, first_order=True)
    settled = set(drawn.values_list("response_a", "response_b"))
    settled.update(wave.study.fixed_pairs.values_list("response_a", "response_b"))
    pairs = []
    for (prompt, domain, key), responses in answers.items():
        for (one, a), (other, b) in combinations(sorted(responses), 2):
            names = (domain, key, one, other)
            heads = derive_seed(seed, "order", *names) % 2
            if (b, a) in settled or (heads and (a, b) not in settled):
                a, b = b, a
            pairs.append(_Pair(a, b, prompt, names))
    return pairs


def _models_by_prompt(wave: Wave) -> dict[int, int]:
    """Counts responses that are still missing, so that their arrival changes no draw."""
    units = wave.responses.filter(sample=0).exclude(status=Response.Status.TEXTLESS)
    return dict(units.exclude(prompt__text="").values_list("prompt").annotate(Count("pk")))


def _anchors(wave: Wave, judge: Judge, settings: Judging, seed: int) -> set[int]:
    own = wave.judgments.filter(judge=judge, response_a__wave=wave)
    settled = dict(own.values_list("response_a__prompt", "anchor").distinct())
    models = _models_by_prompt(wave)
    prompts = [
        p for p in wave.study.prompts.only("key", "domain", "study") if models.get(p.pk, 0) > 1
    ]
    held = [prompt for prompt in prompts if settled.get(prompt.pk)]
    drawn: list[Prompt] = evenly_over_domains(
        (prompt for prompt in prompts if prompt.pk not in settled),
        settings.anchors,
        derive_seed(seed, "anchors"),
        lambda prompt: (prompt.domain, prompt.key),
        held,
    )
    return {prompt.pk for prompt in [*held, *drawn]}


def _fix_pairs(wave: Wave, pairs: list[_Pair], settings: Judging, seed: int) -> None:
    """Draw the fixed pairs if this is the first wave to have them. Later waves close the set."""
    study = wave.study
    fixed = set(study.fixed_pairs.values_list("response_a", "response_b"))
    elsewhere = Judgment.objects.filter(judge__study=study, judge__imported=False).exclude(
        wave=wave
    )
    if fixed and elsewhere.exists():
        return
    held = [pair for pair in pairs if pair[:2] in fixed]
    if len(held) < len(fixed):
        return
    drawn = evenly_over_domains(
        (pair for pair in pairs if pair[:2] not in fixed),
        settings.fixed_pairs,
        derive_seed(seed, "fixed"),
        lambda pair: pair.names,
        held,
    )
    names = model_names(study) if drawn else frozenset()
    for number, (a, b, *_) in enumerate(drawn, len(held) + 1):
        FixedPair.objects.create(
            study=study,
            number=number,
            response_a_id=a,
            response_b_id=b,
            message=message_for(a, b, names),
        )
