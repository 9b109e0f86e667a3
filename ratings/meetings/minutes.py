"""The lead's record of a meeting. It names raters by pseudonym, and no model."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from evaluation.common.text import counted, minute, printable
from ratings.blinding import BlindResponse, blind_response
from ratings.meetings.agenda import consensuses
from ratings.models import Consensus, Meeting, Rating


@dataclass(frozen=True)
class Entry:
    place: int
    prompt_id: str
    shown: BlindResponse
    scores: str
    consensus: Consensus | None
    backers: str


@dataclass(frozen=True)
class Minutes:
    title: str
    summary: str
    details: dict[str, str]
    entries: list[Entry]


def minutes_of(meeting: Meeting) -> Minutes:
    wave, entries = meeting.wave, _entries(meeting)
    agreed = sum(entry.consensus is not None for entry in entries)
    return Minutes(
        title=f"Minutes: {wave.study.name}, {wave}{' (simulated data)' * wave.study.simulated}",
        summary=f"The panel agreed a score for {agreed:,} of {counted(len(entries), 'response')}.",
        details={
            "Agenda": f"Scores for {meeting.criterion} with a range of {meeting.least_range} "
            "or more, widest first",
            "Facilitator": f"{meeting.facilitator} or a lead" if meeting.facilitator else "A lead",
            "Opened": f"{minute(meeting.opened_at)} UTC",
            "Ended": f"{minute(meeting.ended_at)} UTC" if meeting.ended_at else "Still in session",
        },
        entries=entries,
    )


def minutes_text(minutes: Minutes) -> str:
    lines = [minutes.title, "", minutes.summary]
    lines += [f"{name}: {value}" for name, value in minutes.details.items()]
    for entry in minutes.entries:
        lines += ["", *_entry_lines(entry)]
    return printable("\n".join(lines))


def _entry_lines(entry: Entry) -> Iterator[str]:
    yield f"{entry.place}. Prompt {entry.prompt_id}"
    yield f"   Scores     {entry.scores}"
    if entry.consensus is None:
        yield "   Consensus  none"
        return
    backers = f", backed by {entry.backers}" if entry.backers else ""
    agreed_at = minute(entry.consensus.created_at)
    yield f"   Consensus  {entry.consensus.score}{backers}, {agreed_at} UTC"
    for number, line in enumerate(entry.consensus.note.splitlines()):
        yield f"   {'' if number else 'Note':<11}{line}"


def _entries(meeting: Meeting) -> list[Entry]:
    agreed = {consensus.response_id: consensus for consensus in consensuses(meeting)}
    scores = defaultdict(list)
    own = Rating.objects.current().filter(
        task__wave=meeting.wave, task__response__meeting_item__meeting=meeting
    )
    for rating in own.select_related("task__rater").order_by("task__rater__number"):
        if (score := rating.scores.get(meeting.criterion)) is not None:
            scores[rating.task.response_id].append(f"{rating.task.rater.pseudonym}: {score}")
    items = meeting.items.select_related("response__prompt").prefetch_related("proposals__rater")
    return [
        Entry(
            place=item.place,
            prompt_id=item.response.prompt.key,
            shown=blind_response(item.response, meeting.wave.study),
            scores=", ".join(scores[item.response_id]),
            consensus=agreed.get(item.response_id),
            backers=", ".join(sorted(each.rater.pseudonym for each in item.proposals.all())),
        )
        for item in items.order_by("place")
    ]
