"""Each alarm is stored for each channel, claimed, and marked once it has arrived."""

import json
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from threading import Thread
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from analysis.alerts.channels import DeliveryError, configured_channels
from analysis.models import Alert
from analysis.outcomes.automatic_text import event_sentence, events
from analysis.side_by_side.reading import ended_comparisons, sides_of
from analysis.side_by_side.wording import sentence
from evaluation.models import Study

PAUSES_SECONDS = (0.5, 2.0)
LONGEST_RETRY_AFTER_SECONDS = 60  # so that all attempts end within the claim
CLAIM = timedelta(minutes=5)  # after this, a sender is taken for dead


class Notice(NamedTuple):
    identity: str  # what makes it the same in every later analysis, so that it is sent once
    when: str  # such as "week 6"
    sentence: str
    page: str = "analysis:study"  # the route that it links to
    kind: str = "alarm"


def single_alarms(results: dict[str, Any]) -> list[dict[str, Any]]:
    """Those that are an event each: the panel's, the judge's, and the grader's on itself."""
    return [*results["alarms"], *(results.get("grader") or {}).get("alarms", ())]


def first_names(study: Study) -> Callable[[Any], Any]:
    """An identity calls a model by its first name, so that a rename sends nothing again."""
    histories = study.model_histories()
    return lambda name: histories.get(name, [name])[0]


def _grader(alarm: dict[str, Any]) -> bool | None:
    """Tells the grader's own alarm from the raters' in the same week."""
    return alarm.get("cause") == "grader" or None


def send_alerts(
    study: Study, alarms: Sequence[dict[str, Any]], automatic: Sequence[dict[str, Any]] = ()
) -> list[str]:
    """One for each of the panel's alarms, event of the automatic ones, and verdict of people."""
    names, first = study.wave_names, first_names(study)
    found: list[tuple[list[Any], str]] = [
        ([a["week"], first(a["model"]), a.get("judge") or _grader(a)], a["sentence"])
        for a in alarms
    ]
    found += [
        (
            [event[0]["event_week"], first(event[0]["model"]), None, "automatic"],
            event_sentence(event, names),
        )
        for event in events(automatic)
    ]
    notices = [Notice(json.dumps(which), names.one(which[0]), said) for which, said in found]
    return send_notices(study, [*notices, *_outcomes(study)])


def send_outcomes_in_background(study: Study) -> None:
    """So that no rater waits for a webhook. What does not arrive goes with the next alerts."""

    def send() -> None:
        try:
            send_notices(study, _outcomes(study))
        finally:
            connection.close()

    if configured_channels():
        Thread(target=send).start()


def _outcomes(study: Study) -> list[Notice]:
    names, first = study.wave_names, first_names(study)
    return [
        Notice(
            json.dumps(["side by side", *map(first, sides_of(each).values())]),
            names.one(each.candidate_wave.number),
            sentence(each.outcome, names),
            page="analysis:side_by_side",
            kind="comparison",
        )
        for each in ended_comparisons(study)
    ]


def send_notices(study: Study, notices: Sequence[Notice]) -> list[str]:
    """Send what has not arrived yet. A failure raises nothing: it is returned as a warning."""
    warnings = []
    for channel, send in configured_channels().items():
        Alert.objects.bulk_create(
            (
                Alert(study=study, alarm=each.identity, channel=channel, text=_text(study, each))
                for each in notices
            ),
            ignore_conflicts=True,
        )
        for alert in study.alerts.filter(channel=channel, sent_at=None).order_by("pk"):
            if error := _deliver(alert, send):
                warnings.append(
                    f"The alert by {channel} failed ({error}). The next analyze, close_wave, "
                    "run_wave or run_canary tries again."
                )
                break
    return warnings


def _deliver(alert: Alert, send: Callable[[str], None]) -> str:
    row, now = Alert.objects.filter(pk=alert.pk, sent_at=None), timezone.now()
    if not row.filter(Q(claimed_at=None) | Q(claimed_at__lt=now - CLAIM)).update(claimed_at=now):
        return ""
    asked = 0.0
    for pause in (0, *PAUSES_SECONDS):
        if asked > LONGEST_RETRY_AFTER_SECONDS:
            break
        time.sleep(max(pause, asked))
        try:
            send(alert.text)
        except DeliveryError as failure:
            error, asked = str(failure), failure.retry_after
        else:
            row.update(sent_at=timezone.now(), error="")
            return ""
    row.update(claimed_at=None, error=error)
    return error


def _text(study: Study, notice: Notice) -> str:
    mark = " (SIMULATED DATA)" if study.simulated else ""
    page = settings.SITE_URL + reverse(notice.page, args=[study.name])
    subject = f"Driftline {notice.kind} in {study.name}, {notice.when}{mark}"
    return f"{subject}\n{notice.sentence}\n{page}"
