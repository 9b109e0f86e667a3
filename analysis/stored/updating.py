"""Bringing the stored analysis and the alerts up to date, after a wave has moved on."""

import logging
import os
import subprocess
import sys
from pathlib import Path
from threading import Lock, Thread

from django.db import transaction

from analysis.alerts.channels import configured_channels
from analysis.alerts.outbox import send_alerts, single_alarms
from analysis.json_types import Results
from analysis.models import Snapshot
from analysis.results import latest, refresh_in_stages
from analysis.side_by_side.asking import ask_after_alarms
from evaluation.models import Study

_running: dict[int, bool] = {}  # by study: whether another analysis is wanted after this one
_guard = Lock()


def act_on_alarms(study: Study, shown: Results) -> list[str]:
    """Ask people where the study says so, and send the alerts. Returns what to tell the user."""
    notes = list(ask_after_alarms(study, shown["automatic_alarms"]))
    return notes + send_alerts(study, single_alarms(shown), shown["automatic_alarms"])


def alert_if_configured(study: Study) -> list[str]:
    """Returns warnings, and raises nothing, since no wave may depend on an alert."""
    if not configured_channels() and not study.design.rating.ask_on_alarm:
        return []
    try:
        return act_on_alarms(study, _current(study).document)
    except Exception as error:
        return [f"No alert was sent ({type(error).__name__}). Run analyze to see why."]


def store_analysis(study: Study) -> list[str]:
    """Returns warnings, and raises nothing, so that a run can still tell what it collected."""
    try:
        _current(study)
    except Exception as error:
        return [f"The analysis failed ({type(error).__name__}). Run analyze to see why."]
    return []


def _current(study: Study) -> Snapshot:
    """With its verdicts. No wave and no alert waits for the mixed models."""
    stored = latest(study)
    return next(refresh_in_stages(study)) if stored is None or stored.stale else stored


def analyze_in_background(study: Study) -> None:
    """In a process of its own, so that neither the lead nor a rater waits for the fit."""

    def start() -> None:
        with _guard:
            if study.pk not in _running:
                Thread(target=_analyze, args=[study], daemon=True).start()
            _running[study.pk] = True

    transaction.on_commit(start)


def is_being_analyzed(study: Study) -> bool:
    return study.pk in _running


def _analyze(study: Study) -> None:
    # Without -P, an analysis.py or a json.py in the server's folder would be imported, and so run.
    command = [sys.executable, "-P", "-m", "driftline", "analyze", study.name, "--quiet"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parents[2])}
    while True:
        with _guard:
            if not _running[study.pk]:
                del _running[study.pk]
                return
            _running[study.pk] = False
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.stderr:
            logging.getLogger("driftline").warning(
                "analyze %s: %s", study.name, done.stderr.strip()
            )
