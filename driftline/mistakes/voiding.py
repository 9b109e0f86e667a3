"""Voiding a wave: it stays on record with the reason, and counts for nothing."""

from django.db.models import F, Q
from django.utils import timezone

from driftline.mistakes.change import Change, forget_results
from evaluation.common.errors import UserError
from evaluation.common.text import comma_list, counted
from evaluation.models import Grade, Judgment, Study, Wave
from evaluation.running.job import UNFINISHED
from ratings.assignment.seats import withdraw
from ratings.models import BridgeItem, Meeting, Task


def plan_voiding(study: Study, week: int, reason: str) -> Change:
    if not (reason := reason.strip()):
        raise UserError('Say why the wave is void, with --reason "TEXT".')
    waves = {wave.number: wave for wave in study.waves.weekly()}
    if (wave := waves.get(week)) is None:
        raise UserError(f"{study} has no wave {week}. Its waves are: {comma_list(waves)}.")
    tasks = Task.objects.filter(Q(wave=wave) | Q(response__wave=wave))
    comparisons = study.comparisons.filter(Q(base_wave=wave) | Q(candidate_wave=wave))
    held = {
        "response": wave.responses.exclude(status__in=UNFINISHED),
        "rated task": tasks.filter(state=Task.State.RATED),
        "unrated task": tasks.filter(state=Task.State.OPEN),
        "judgment": Judgment.objects.filter(Q(wave=wave) | Q(response_a__wave=wave)),
        "grade": Grade.objects.filter(Q(wave=wave) | Q(response__wave=wave)),
        "imported score": wave.imported_scores.all(),
        "side-by-side comparison": comparisons,
    }
    # A later wave's bridge items may be this one's responses.
    closed = wave.closed_at or tasks.filter(wave__closed_at__isnull=False).exists()
    amends = closed or hasattr(study, "preregistration")

    def make() -> None:
        now = timezone.now()
        withdraw(tasks)
        BridgeItem.objects.filter(response__wave=wave, wave__frozen_at=None).delete()
        Meeting.objects.filter(wave=wave, ended_at=None).update(
            ended_at=now, version=F("version") + 1
        )
        comparisons.filter(ended_at=None).update(ended_at=now)
        # No later wave may pay to ask about these answers. The judge draws other fixed pairs.
        study.fixed_pairs.filter(response_a__wave=wave).delete()
        for calls in (held["judgment"], held["grade"]):
            calls.filter(status__in=UNFINISHED).delete()
        if amends:
            study.amendments.create(reason=reason, changes=[f"{wave.title} was voided"])
        Wave.objects.filter(pk=wave.pk).update(
            kind=Wave.Kind.VOID, voided_at=now, void_reason=reason, frozen_at=wave.frozen_at or now
        )
        forget_results(study, [week])

    preview = [
        f"This voids {wave} of {study} for good. It leaves the calendar, the analyses and the "
        "raters' queues, and the report lists it with your reason.",
        *(f"  {counted(number, noun)}" for noun, rows in held.items() if (number := rows.count())),
    ]
    if wave.imported:
        preview.append(
            "Its import can then no longer be taken back. To remove a wrong file without a "
            "trace, use undo_import instead."
        )
    if amends:
        why = "It changes a closed wave" if closed else "The study is preregistered"
        preview.append(f"{why}, so this is recorded as an amendment.")
    return Change(preview, make, f"{wave.title} is void, and its number is free again.")
