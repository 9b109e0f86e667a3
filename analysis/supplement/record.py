"""All that the supplement says about a study, read from the database at one instant."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import pandas as pd
from django.db.models import Q, QuerySet

from analysis.comparing.made import questions_asked
from analysis.comparing.question import Question
from analysis.models import Unblinding
from analysis.outcomes.inputs import Inputs
from analysis.results import read_inputs
from analysis.supplement.calibration import calibration_rounds, calibration_waivers
from analysis.supplement.recruitment import recruitment_paragraph
from evaluation.models import Amendment, Preregistration, Prompt, Response, Study, StudyModel, Wave
from evaluation.storage.snapshots import one_snapshot
from ratings.access.invitations import raters_who_lead
from ratings.models import Waiver

# An allow-list. Texts and error messages stay out: a service's error can quote the key.
_CALL_FIELDS = (
    "sample", "status", "position", "attempts", "requested_model", "returned_model",
    "fingerprint", "called_at", "parameters", "finish_reason", "usage", "latency_seconds",
    "tool_calls",
)  # fmt: skip


@dataclass(frozen=True)
class Record:
    study: Study
    bank_hash: str
    prompts: list[Prompt]
    models: list[StudyModel]
    waves: list[Wave]
    responses: list[dict[str, Any]]
    inputs: Inputs
    preregistration: Preregistration | None
    unblindings: list[tuple[int, datetime]]
    simulated_raters: set[str]
    unblinded_raters: list[str]
    waivers: list[Waiver]
    amendments: list[Amendment]
    calibration_rounds: list[tuple[str, ...]]
    calibration_waivers: list[tuple[str, datetime, str]]
    questions: list[Question] = field(default_factory=list)  # that `compare` was asked
    recruitment: str = ""  # a paragraph
    void_waves: list[Wave] = field(default_factory=list)

    @property
    def ratings(self) -> pd.DataFrame:
        return self.inputs.ratings

    @property
    def has_panel(self) -> bool:
        """Whether there is anything to say of raters."""
        return self.inputs.panel

    @property
    def notice(self) -> str:
        if not self.study.simulated:
            return ""
        return "SIMULATED DATA. This study holds simulated responses or ratings. Do not cite it."

    @property
    def weekly_responses(self) -> list[dict[str, Any]]:
        """Without the pilots, and without the extra samples for pass@k."""
        return [r for r in self.responses if r["kind"] == Wave.Kind.WEEKLY and not r["sample"]]


def read_record(study: Study) -> Record:
    with one_snapshot():
        study = Study.objects.get(pk=study.pk)
        waivers = Waiver.objects.filter(wave__study=study).select_related("wave")
        unblindings = Unblinding.objects.filter(wave__study=study)
        return Record(
            study=study,
            bank_hash=study.bank_hash(),
            prompts=list(study.prompts.order_by("pk")),
            models=sorted(study.study_models.all(), key=lambda model: model.name),
            waves=list(_waves(study).order_by("kind", "number")),
            responses=_responses(study),
            inputs=read_inputs(study),
            preregistration=Preregistration.objects.filter(study=study).first(),
            unblindings=list(
                unblindings.order_by("wave__number").values_list("wave__number", "created_at")
            ),
            simulated_raters={rater.pseudonym for rater in study.raters.filter(simulated=True)},
            unblinded_raters=[rater.pseudonym for rater in raters_who_lead(study)],
            waivers=list(waivers.order_by("wave__kind", "wave__number", "kind")),
            amendments=list(study.amendments.order_by("pk")),
            calibration_rounds=calibration_rounds(study),
            calibration_waivers=calibration_waivers(study),
            questions=questions_asked(study),
            recruitment=recruitment_paragraph(study),
            void_waves=list(study.waves.filter(kind=Wave.Kind.VOID).order_by("voided_at", "pk")),
        )


def _waves(study: Study) -> QuerySet[Wave]:
    """Without the void ones, the check items and each participant's screening."""
    screenings = Q(calibration_round__newcomer__participant__isnull=False)
    return study.waves.exclude(Q(kind__in=[Wave.Kind.CHECKS, Wave.Kind.VOID]) | screenings)


def _responses(study: Study) -> list[dict[str, Any]]:
    unit = {
        "kind": "wave__kind",
        "week": "wave__number",
        "model": "model__name",
        "prompt_id": "prompt__key",
    }
    rows = Response.objects.filter(wave__in=_waves(study)).values_list(
        *unit.values(), *_CALL_FIELDS
    )
    # Sorted here, since databases collate text differently. Unit and sample are unique.
    return [dict(zip((*unit, *_CALL_FIELDS), row, strict=True)) for row in sorted(rows)]
