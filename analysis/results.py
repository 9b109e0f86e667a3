"""A study's analysis: computing it, storing what the site may show, and fetching that."""

import json
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from django.utils import timezone

import evaluation.common.setup  # noqa: F401  (scripts import this module first)
from analysis.models import Result, Snapshot
from analysis.side_by_side.reading import ended_comparisons
from analysis.stored.data_version import data_version
from analysis.stored.open_weeks import hidden_weeks, open_weeks
from evaluation.models import Study
from evaluation.storage.snapshots import one_snapshot, until_next_write
from ratings.access.invitations import not_blind_notice
from ratings.assignment.panel import has_panel

if TYPE_CHECKING:
    from analysis.outcomes.inputs import Inputs


def read_inputs(study: Study) -> "Inputs":
    """All that the analysis reads from the database. `data_version` must cover the same."""
    # Imported here so that pages, which only call `latest`, never load pandas or SciPy.
    from analysis.frames.answers import read_answers, read_texts
    from analysis.frames.grades import read_grades
    from analysis.frames.judgments import read_judgments
    from analysis.frames.ratings import read_left_out, read_ratings
    from analysis.frames.safety import read_labels
    from analysis.frames.scores import read_imported_scores, read_scores
    from analysis.frames.service_changes import service_changes
    from analysis.outcomes.inputs import Inputs

    # Read first: a week that is frozen meanwhile must not count with its last ratings unread.
    still_open = open_weeks(study)
    return Inputs(
        study=study.name,
        simulated=study.simulated,
        design=study.design,
        wave_names=study.wave_names,
        ratings=read_ratings(study),
        left_out=read_left_out(study),
        safety_labels=read_labels(study),
        scores=read_scores(study),
        imported_scores=read_imported_scores(study),
        judgments=read_judgments(study),
        grades=read_grades(study),
        answers=read_answers(study),
        texts=partial(read_texts, study),
        open_weeks=still_open,
        panel=has_panel(study),
        not_blind_notice=not_blind_notice(study),
        service_changes=service_changes(study),
        # But for this, which the site reads afresh, so that an ending needs no analysis.
        side_by_side=[each.outcome for each in ended_comparisons(study)],
    )


def analyze_study(study: Study) -> dict[str, Any]:
    """Compute the `analyze --json` document, open weeks included. Stores nothing."""
    from analysis.outcomes.build import build_document

    return build_document(read_inputs(study))


def refresh(study: Study) -> Snapshot:
    """Compute the analysis that the site may show, and store it in place of the last one."""
    *_, snapshot = refresh_in_stages(study)
    return snapshot


def refresh_in_stages(study: Study) -> Iterator[Snapshot]:
    """Store the verdicts first. The mixed models are fitted only if the caller reads on."""
    from analysis.outcomes.build import build_stages

    with one_snapshot():
        version, inputs, hidden = data_version(study), read_inputs(study), hidden_weeks(study)
    for document in build_stages(inputs, hidden):
        fields = {
            "data_version": version,
            "document_json": json.dumps(document, allow_nan=False),
            "computed_at": timezone.now(),
        }
        # The verdicts alone never replace a whole analysis of the same data.
        same_data = Result.objects.filter(study=study, data_version=version)
        if document.get("fitted", True) or not same_data.exists():
            Result.objects.update_or_create(study=study, defaults=fields)
        yield Result(**fields).snapshot(data_version(study))


def latest(study: Study) -> Snapshot | None:
    """The stored analysis, or None if there is none that may be shown. Never fits a model."""
    result = Result.objects.filter(study=study).first()
    if result is None:
        return None
    version, hidden = until_next_write(
        ("version", study.pk), lambda: (data_version(study), hidden_weeks(study))
    )
    snapshot = result.snapshot(version)
    # An imported week is hidden only once it has raters, which may be after its analysis.
    rated = {row["week"] for row in snapshot.document["observed_means"]}
    quoted = {
        week
        for alarm in snapshot.document.get("automatic_alarms", ())
        if alarm["prompts"] or alarm["details"]
        for week in (*alarm["weeks_before"], *alarm["weeks_after"])
    }
    return None if (rated | quoted) & hidden else snapshot
