"""How raters were recruited, as the report and S6 state it. It gives counts, and no id."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from statistics import median

from evaluation.common.text import counted, listed
from evaluation.models import Study, Wave
from ratings.models import Participant, Recruitment, Task
from ratings.recruiting.arriving import GENERAL_NOTICE
from ratings.recruiting.leaving import participants_of
from ratings.work.spent import work_of

State = Participant.State
_FATES: dict[str, str] = {
    State.FINISHED: "finished",
    State.SCREENED_OUT: "failed the screening",
    State.LEFT_OUT: "failed the checks",
    State.ABANDONED: "stopped before the end",
    State.WORKING: "had yet to finish",
}


def recruitment_paragraph(study: Study) -> str:
    """Empty where nobody was recruited."""
    people = list(participants_of(study).order_by("consented_at"))
    if not people:
        return ""
    return " ".join([*_arrivals(study, people), *_exclusions(study, people), _pay(study)])


def _arrivals(study: Study, people: list[Participant]) -> Iterator[str]:
    first, last = people[0].consented_at.date(), people[-1].consented_at.date()
    links = len({each.recruitment_id for each in people})
    yield (
        f"{f'On {first}' if first == last else f'From {first} to {last}'}, "
        f"{counted(len(people), 'participant')} joined through {counted(links, 'open link')}, "
        f"each for one batch of up to {counted(study.design.recruiting.batch_size, 'item')}."
    )
    general = hashlib.sha256(GENERAL_NOTICE.encode()).hexdigest()
    agreed = []
    for digest, number in Counter(each.consent_sha256 for each in people).items():
        text = "Driftline's general notice" if digest == general else "the study's consent text"
        agreed.append(f"{number:,} agreed to {text} (SHA-256 beginning {digest[:12]})")
    yield f"Before seeing any item, {listed(agreed)}."
    if study.design.recruiting.screening:
        yield "A calibration set served as the screening."
    states = Counter(State.WORKING if p.state in p.AT_WORK else p.state for p in people)
    fates = [f"{states[state]:,} {fate}" for state, fate in _FATES.items() if states[state]]
    withdrawn = states[State.WITHDRAWN]
    fates.append(f"{withdrawn or 'none'} withdrew")
    yield f"Of them, {listed(fates)}."
    if erased := sum(each.erased_at is not None for each in people):
        yield f"The identity of {counted(erased, 'participant')} was erased."
    if withdrawn or states[State.ABANDONED]:
        yield "Ratings given before stopping or withdrawing count, unless the checks were failed."


def _exclusions(study: Study, people: list[Participant]) -> Iterator[str]:
    rules, failed = study.design.recruiting, [p.rater_id for p in people if p.failed_checks]
    if not (rules.checks or failed):
        yield "There were no check items, and nobody was left out for the quality of their work."
        return
    weekly = Task.objects.filter(rater__in=failed, wave__kind=Wave.Kind.WEEKLY)
    states = Counter(weekly.values_list("state", flat=True))
    yield (
        f"Each batch of ratings also held {counted(rules.checks_each, 'unmarked check item')} with "
        "a known range of scores, which count in no result. By the rule in the study file, whoever "
        f"missed more than {rules.max_missed_checks} was left out, and their responses were "
        f"offered to others. That left out {counted(len(failed), 'participant')} and "
        f"{counted(states[Task.State.LEFT_OUT], 'rating')}."
    )
    if late := states[Task.State.RATED]:
        yield f"Another {late:,} of their ratings count, as the wave had been frozen by then."
    if participants_of(study).filter(recruitment__work=Recruitment.Work.PAIRS).exists():
        yield "Batches of side-by-side pairs had no check items."


def _pay(study: Study) -> str:
    work = [each for each in work_of(study) if hasattr(each.rater, "participant")]
    minutes = median(each.seconds for each in work) / 60
    time = f"The median participant was active for {minutes:,.1f} minutes."
    if not (rate := study.design.recruiting.hourly_rate):
        return f"{time} The study file states no pay."
    return (
        f"{time} The study's rate of pay is {rate:g} an hour, which comes to "
        f"{sum(each.pay(rate) for each in work):,.2f} for everyone, those left out included."
    )
