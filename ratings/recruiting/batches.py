"""A participant's seats, which are handed out when they are ready for them."""

import random
from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction

from evaluation.common.seeds import derive_seed
from evaluation.models import Study, Wave
from ratings.assignment import seats
from ratings.assignment.assigning import open_waves
from ratings.assignment.spreading import ResponseSeats
from ratings.models import Pair, PairTask, Participant, Recruitment, Task
from ratings.recruiting.checks import mix_in
from ratings.recruiting.leaving import State, participants_of


@transaction.atomic
def hand_out(participant: Participant) -> None:
    """Fill a batch with free seats, and then with those that the panel has not yet seen."""
    rater = participant.rater
    study = Study.objects.select_for_update().get(pk=rater.study_id)
    held = rater.tasks.filter(seat__isnull=False).count()
    wanted = study.design.recruiting.batch_size - held
    for wave in open_waves(study).select_for_update():
        rng = random.Random(derive_seed(study.design.seed, "batch", wave.number, rater.number))
        on_offer = {
            response: each
            for response, each in _on_offer(wave).items()
            if rater.pk not in each.holders | each.barred
        }
        batch = {pk: on_offer[pk] for pk in _in_order(wave, on_offer, rng)[: max(wanted, 0)]}
        for each in batch.values():
            if each.free <= 0:
                each.movable.remove(rng.choice(sorted(each.movable)))
            each.reserved.add(rater.pk)
        seats.store_seats(wave, batch)
        wanted -= len(batch)
    mix_in(participant)


def has_work(recruitment: Recruitment) -> bool:
    """Whether anything is left for one more person, once all who came before have had theirs."""
    study = recruitment.study
    size = study.design.recruiting.batch_size
    others = participants_of(study).filter(recruitment__work=recruitment.work)
    if recruitment.work == Recruitment.Work.PAIRS:
        at_work = others.filter(state__in=Participant.AT_WORK)
        theirs = PairTask.objects.filter(rater__participant__in=at_work)
        promised = size * at_work.count() - theirs.exclude(state=Task.State.OPEN).count()
        pairs = Pair.objects.filter(comparison__study=study, comparison__ended_at=None)
        return pairs.filter(state=Pair.State.WAITING).count() > promised
    room = sum(_room(each) for wave in open_waves(study) for each in _on_offer(wave).values())
    return room > size * others.filter(state=State.SCREENING).count()


def _on_offer(wave: Wave) -> seats.WaveSeats:
    """The wave's own responses. A bridge item is for those who rated it the first time."""
    own = seats.own_seats(wave)
    seats.read_seats(wave, own)
    return {response: each for response, each in own.items() if _room(each) > 0}


def _room(each: ResponseSeats) -> int:
    return each.free + len(each.movable)


def _in_order(wave: Wave, on_offer: seats.WaveSeats, rng: random.Random) -> list[int]:
    """Any first part of this order has the same mix of models as the seats that are left.

    Otherwise a lenient person's surplus of one model would raise its mean. Within a model the
    emptiest responses come first, so that the last seats are not all on the same few.
    """
    piles: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    names = wave.responses.rateable().values_list("model__name", "prompt__key", "pk")
    for model, _, response in sorted(names):
        if each := on_offer.get(response):
            piles[model][each.number].append(response)
    room = {response: _room(each) for response, each in on_offer.items()}

    def emptiest_first(pile: list[int]) -> list[int]:
        return sorted(pile, key=lambda response: (-room[response], rng.random()))

    by_model = [_merged(map(emptiest_first, each.values()), room, rng) for each in piles.values()]
    return sorted(_merged(by_model, room, rng), key=lambda response: on_offer[response].free <= 0)


def _merged(piles: Iterable[list[int]], room: dict[int, int], rng: random.Random) -> list[int]:
    """The piles take turns, each as often as its share of the seats that are left."""
    turns: dict[int, float] = {}
    for pile in piles:
        total, start = sum(room[response] for response in pile), rng.random()
        turns |= {response: (place + start) / total for place, response in enumerate(pile)}
    return sorted(turns, key=turns.__getitem__)
