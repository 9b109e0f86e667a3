"""The pilot run: collect a calibration set if one is needed, and give it to the raters."""

from evaluation.common.errors import UserError
from evaluation.common.progress import Progress
from evaluation.common.text import counted
from evaluation.models import Response, Study, Wave
from evaluation.running.runner import run_jobs
from evaluation.storage.locks import only_run
from evaluation.waves.collecting import dropped_models, missing_responses, response_jobs
from ratings.assignment.assigning import open_for_rating, seat_panel
from ratings.calibration.sets import plan_set


def run_pilot(study: Study) -> Wave | None:
    """Returns the wave that it opened, or None where no new set is needed."""
    with only_run("run_pilot", study.name):
        seat_panel(study)  # a meeting or an amendment may have ended a round
        wave = plan_set(study)
        if wave is None:
            return None
        with Progress() as progress:
            calls = counted(missing_responses(wave).count(), "response")
            progress.note(f"Pilot {wave.number}: collecting {calls}.")
            problems = dropped_models(wave) | run_jobs(response_jobs(wave), progress)
        if missing_responses(wave).exists():
            raise UserError(_way_on(wave, problems))
        open_for_rating(wave)
    return wave


def _way_on(wave: Wave, problems: dict[str, str]) -> str:
    failed = wave.responses.filter(status=Response.Status.FAILED)
    errors = dict(failed.values_list("model__name", "error")) | problems
    return "\n".join(
        [
            f"Pilot {wave.number} lacks {counted(missing_responses(wave).count(), 'response')}, "
            "so raters do not have it yet.",
            *(f"  {model}: {error}" for model, error in sorted(errors.items())),
            "What was collected is kept. After any change to the study file, run load_study. Then "
            "run run_pilot again for the rest.",
        ]
    )
