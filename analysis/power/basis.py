"""What a power calculation starts from: a study's design and variances, or the protocol's."""

from dataclasses import dataclass, fields, replace
from typing import Any

from threadpoolctl import threadpool_limits

from analysis.frames.ratings import read_ratings
from analysis.outcomes.inputs import Inputs
from analysis.stats.errors import NotEstimableError
from analysis.stats.mixed_model import fit_mixed_model
from analysis.stats.power import Plan
from analysis.stats.variances import TYPICAL, Variances, from_fit, with_icc
from evaluation.common.errors import UserError
from evaluation.design.schema import Design
from evaluation.models import Study
from ratings.work.spent import ASSUMED_SECONDS, timed_seconds

PROMPTS, MODELS = 240, 3
ASSUMED_VARIANCES = "The variances are assumed. Name a study with ratings to use its own."


@dataclass(frozen=True)
class Basis:
    study: str | None
    simulated: bool  # whether the study's own ratings are
    workload: Plan
    planned_waves: int
    variances: Variances
    seconds: float
    notes: tuple[str, ...]
    unit: str = "week"  # what its waves are called
    hourly_rate: float | None = None


def read_basis(study: Study | None, given: dict[str, Any]) -> Basis:
    """Each value in `given` that is not None takes the place of the study's or the default."""
    given = {key: value for key, value in given.items() if value is not None}
    design = study.design if study else Design()
    workload = _workload(design, PROMPTS, MODELS, 0)
    variances, notes = TYPICAL, [ASSUMED_VARIANCES]
    if study:
        if "icc" in given:
            raise UserError("A study's own variances fix the ICC. Leave out --icc or the study.")
        workload, variances, notes = _of_study(study)
        if not design.rating.raters_per_response:
            notes.append("The study has no panel. These figures are for one that you might add.")
    elif "icc" in given:
        variances = with_icc(variances, given["icc"])
    workload = replace(
        workload, **{f.name: given[f.name] for f in fields(workload) if f.name in given}
    )
    if "raters" not in given:
        workload = replace(workload, raters=max(workload.raters, workload.raters_per_response))
    elif "raters_per_response" not in given:
        workload = replace(
            workload, raters_per_response=min(workload.raters, workload.raters_per_response)
        )
    seconds = given.get("seconds") or (timed_seconds(study) if study else None)
    if seconds is None:
        notes.append(f"A rating is assumed to take {ASSUMED_SECONDS:g} seconds. Set --seconds.")
    if extra := design.recruiting.checks_each / design.recruiting.batch_size:
        notes.append(f"With recruited raters, the checks add {extra:.0%} to the hours and cost.")
    return Basis(
        hourly_rate=given.get("hourly_rate", design.recruiting.hourly_rate),
        study=study.name if study else None,
        simulated=bool(study and study.simulated),
        unit=study.wave_names.unit if study else "week",
        workload=workload,
        planned_waves=given.get("planned_waves", design.analysis.planned_waves),
        variances=variances,
        seconds=seconds or ASSUMED_SECONDS,
        notes=tuple(notes),
    )


def _workload(design: Design, prompts: int, models: int, raters: int) -> Plan:
    rating = design.rating
    per_response = rating.raters_per_response or Design().rating.raters_per_response
    return Plan(
        prompts=prompts,
        models=models,
        raters=raters or per_response,
        raters_per_response=per_response,
        overlap=rating.lean_overlap if rating.design == "lean" else 1.0,
        bridge_items=rating.bridge_items,
    )


def _of_study(study: Study) -> tuple[Plan, Variances, list[str]]:
    """The next wave as the study's settings have it, with the latest week's panel."""
    design = study.design
    ratings = Inputs(
        study=study.name, simulated=study.simulated, design=design, ratings=read_ratings(study)
    ).primary
    latest = ratings[ratings["week"] == ratings["week"].max()]
    models = len(design.models) or latest["model"].nunique() or MODELS
    workload = _workload(
        design,
        study.prompts.filter(retired=False).count() or PROMPTS,
        models,
        latest["rater"].nunique(),
    )
    try:
        with threadpool_limits(1, user_api="blas"):
            variances, assumed = from_fit(fit_mixed_model(ratings, slopes=False))
    except NotEstimableError as error:
        return workload, TYPICAL, [f"The variances are assumed, not this study's: {error}."]
    note = f"These variances are assumed, as the ratings cannot show them: {', '.join(assumed)}."
    return workload, variances, [note] if assumed else []
