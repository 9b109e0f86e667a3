"""The Python names in the manual of each release. They may be added to, and never removed."""

import dataclasses
import inspect
from pkgutil import resolve_name

import pytest

# With the leading parameters of a function, or the leading fields of a class.
RELEASED = {
    # 0.1.0
    "analysis.document.build_document": "inputs",
    "analysis.frames.read_ratings": "study",
    "analysis.judge_frames.read_judgments": "study",
    "analysis.models.Snapshot": "document computed_at stale",
    "analysis.results.analyze_study": "study",
    "analysis.results.latest": "study",
    "analysis.results.read_inputs": "study",
    "analysis.results.refresh": "study",
    "analysis.score_frames.read_scores": "study",
    "analysis.stats.alarm.find_alarms": "scores planned_waves",
    "analysis.stats.errors.NotEstimableError": "",
    "analysis.stats.mixed_model.fit_mixed_model": "ratings terms",
    "analysis.stats.scores.Scores": "",
    "driftline.wsgi.application": "",
    "evaluation.audit.catalog.KNOWN": "",
    "evaluation.audit.items.Item": "",
    "evaluation.bank.PromptRow": "",
    "evaluation.errors.UserError": "",
    "evaluation.models.Call": "",
    "evaluation.models.SafetyLabel": "",
    "evaluation.providers.interface.Failure": "error",
    "evaluation.providers.interface.ModelUnavailable": "",
    "evaluation.providers.interface.Provider": "",
    "evaluation.providers.interface.Request": "prompt",
    "evaluation.providers.open_provider": "spec pinned",
    "evaluation.runner.Job": "spec units request_for pinned save_pins budget",
    "evaluation.runner.run_jobs": "jobs progress deadline",
    "evaluation.progress.Progress": "",
    "evaluation.scoring.metrics.METRICS": "",
    "evaluation.scoring.metrics.Scorers.for_prompt": "self prompt",
    "evaluation.scoring.score.Score": "value note",
    "evaluation.signals.study_signals": "study",
    "evaluation.signals.wave_signals": "wave",
    "evaluation.studies.find_study": "name",
    "evaluation.tables.Column": "",
    "evaluation.tables.read_table": "path",
    "ratings.access.lead_required": "",
    "ratings.access.rater_required": "",
    "ratings.gates.CHECKS": "",
    "ratings.models.SafetyReview": "",
    "ratings.review.labels.labels_in_force": "responses",
    # 0.2.0
    "driftline.UserError": "",
    "driftline.analyze": "study",
    "driftline.find_study": "study",
    "driftline.load_study": "file amend",
    "driftline.read_judgments": "study",
    "driftline.read_ratings": "study",
    "driftline.read_responses": "study",
    "driftline.read_scores": "study",
    "driftline.run_wave": "study week",
}


@pytest.mark.django_db  # the WSGI module prepares the database
@pytest.mark.parametrize(("name", "parameters"), RELEASED.items())
def test_a_released_name_is_still_there(name, parameters, monkeypatch):
    monkeypatch.setenv("DRIFTLINE_IS_SITE", "")  # the WSGI module would leave it set
    found, leading = resolve_name(name), parameters.split()
    assert found is not None
    if leading:
        assert list(inspect.signature(found).parameters)[: len(leading)] == leading


def test_scores_are_made_of_their_six_fields():
    fields = dataclasses.fields(resolve_name("analysis.stats.scores.Scores"))
    assert [field.name for field in fields] == [
        "week",
        "model",
        "prompt",
        "rater",
        "score",
        "rated_week",
    ]
