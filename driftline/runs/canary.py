"""A canary run: ask each model, judge its answers, and tell of a change."""

import json

from analysis.alerts.outbox import Notice, first_names, send_notices
from analysis.canary.history import verdicts_of
from analysis.canary.judging import judge_run
from analysis.models import CanaryVerdict
from evaluation.canary.asking import ask_models
from evaluation.common.progress import Progress
from evaluation.models import Study
from evaluation.storage.locks import only_run


def run_canary(study: Study) -> list[CanaryVerdict]:
    """A model that fails gets a verdict that says so, and raises nothing."""
    with only_run("run_canary", study.name), Progress() as progress:
        return [judge_run(run, problem) for run, problem in ask_models(study, progress).items()]


def send_canary_alerts(study: Study) -> list[str]:
    """Each change is sent once, so one that a killed run left is sent now. Returns warnings."""
    first = first_names(study)
    notices = [
        Notice(
            json.dumps(["canary", first(verdict.run.model), verdict.run.number]),
            f"canary run {verdict.run.number}",
            verdict.sentence,
            page="analysis:canary",
        )
        for verdict in verdicts_of(study).filter(status="changed")
    ]
    return send_notices(study, notices)
