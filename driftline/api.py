"""What `import driftline` offers. Each function prepares Django and the database by itself.

Imports are inside the functions, so that `DRIFTLINE_HOME` may still be set after the import.
"""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evaluation.common.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

    from driftline.runs.weekly import WaveRun
    from evaluation.models import Study


def load_study(
    file: str | os.PathLike[str],
    *,
    amend: str = "",
    rename: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> "Study":
    """Store a study file with its prompts and rubrics, as the command `load_study` does.

    Args:
        file: The path of a `study.toml`. Load it again after an edit.
        amend: Why a study that is under way is changing, where it is.
        rename: The file's new names of models, by their old ones. It needs `amend`.
        encoding: That of the files that are not Unicode, such as `windows-1251`.

    Returns:
        The study. The other functions take it, or its `name`.

    Raises:
        UserError: The file cannot be used. The message names the key or row, and nothing is stored.
    """
    _prepare()
    from evaluation.common.files import reading_as
    from evaluation.studies.loading import load_file

    with reading_as(encoding, warnings.warn):
        study, notes = load_file(Path(file).expanduser(), amend, rename)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return study


def find_study(study: "Study | str") -> "Study":
    """Look a stored study up.

    Args:
        study: Its name, or a study that may have been loaded again since.

    Returns:
        The study as it is now.

    Raises:
        UserError: There is none of that name. The message lists those that there are.
    """
    _prepare()
    from evaluation.studies import finding

    return finding.find_study(str(study))


def run_wave(study: "Study | str", week: int | None = None) -> "WaveRun":
    """Collect, score and judge the wave that is due, as the command `run_wave` does.

    Call it again to resume. A model that fails gives a warning, and the rest are collected.
    Alerts go to the channels that are configured.

    Args:
        study: The study, or its name.
        week: The number of the wave to collect, whatever the date. The override is recorded.

    Returns:
        What the wave holds now. `collected` and `missing` count its responses, and `models` gives
        `name`, `collected`, `missing` and `problem` for each model. `idle_reason` says why nothing
        was asked, where that is so. In a study with no panel, `verdicts` has each model's `status`
        and `sentence`.

    Raises:
        UserError: The study has nothing to ask, or another run is collecting it.
    """
    found = find_study(study)
    from driftline.runs import weekly

    run = weekly.run_wave(found, week)
    problems = [f"{m.name}: {m.missing} missing. {m.problem}" for m in run.models if m.missing]
    for said in (run.idle_reason, *problems, run.judging and run.judging.problem):
        if said:
            warnings.warn(said, stacklevel=2)
    return run


def analyze(study: "Study | str") -> dict[str, Any]:
    """Compute all of a study's statistics. It stores nothing and sends no alert.

    Args:
        study: The study, or its name.

    Returns:
        What `analyze --json` prints; docs/scripts/analysis.md describes the keys.
        Open weeks are included.
    """
    from analysis.results import analyze_study

    return analyze_study(find_study(study))


def compare(
    study: "Study | str",
    base: str,
    candidate: str,
    *,
    margin: float | Mapping[str, float] | None = None,
    ask: bool = False,
    ask_margin: float | None = None,
) -> dict[str, Any]:
    """Tell whether the candidate is worse than the base, as the command `compare` does.

    The comparison is recorded, and the study's report and supplement give it.

    Args:
        study: The study, or its name.
        base: `MODEL` for its latest wave, or `MODEL@WEEK`.
        candidate: Likewise.
        margin: The largest difference that counts as none: a share of every measure's range, or
            sizes by measure in their own units.
        ask: Have raters judge the answers side by side. Call again for their verdict.
        ask_margin: With `ask`, the largest mean preference that counts as none; else 0.25.

    Returns:
        What `compare --json` prints; docs/watching/compare.md describes the keys.

    Raises:
        UserError: A side is unknown, or the two share no measure.
    """
    found = find_study(study)
    from analysis.comparing.made import compare_sides
    from analysis.comparing.question import EVERY_MEASURE

    if margin is not None and not isinstance(margin, Mapping):
        margin = {EVERY_MEASURE: margin}
    return compare_sides(found, base, candidate, margin or {}, ask=ask, ask_margin=ask_margin)


def read_responses(study: "Study | str") -> "pd.DataFrame":
    """Read the answers of the weekly waves.

    Args:
        study: The study, or its name.

    Returns:
        A row per answer: `week`, `model`, `prompt_id`, `prompt` (its text), `response`, `domain`,
        `safety_category` and a column for each automatic score, which is NaN where not measured.
    """
    from analysis.frames import responses

    return responses.read_responses(find_study(study))


def read_scores(study: "Study | str") -> "pd.DataFrame":
    """Read the automatic scores of the weekly waves.

    Args:
        study: The study, or its name.

    Returns:
        A row per measured score: `week`, `model`, `prompt` (its id), `domain`, `metric`, `value`.
    """
    from analysis.frames import scores

    return scores.read_scores(find_study(study))


def read_measures(study: "Study | str") -> "pd.DataFrame":
    """Read every measure: automatic and imported scores, refusals, length, and people's criteria.

    Args:
        study: The study, or its name.

    Returns:
        A row per value: `week`, `model`, `prompt` (its id), `domain`, `measure`, `source`
        (automatic, imported or people) and `value`. People's value is the mean of their ratings.
    """
    found = find_study(study)
    from analysis.outcomes.measures import measure_frame
    from analysis.results import read_inputs

    return measure_frame(read_inputs(found))


def read_ratings(study: "Study | str") -> "pd.DataFrame":
    """Read the current ratings of the weekly waves.

    Args:
        study: The study, or its name.

    Returns:
        A row per score: `week`, `model`, `prompt` (its id), `domain`, `rater` (a pseudonym),
        `criterion`, `score`, `adjudicated_score`, and `rated_week`, which is later than `week` for
        a bridge rating.
    """
    from analysis.frames import ratings

    return ratings.read_ratings(find_study(study))


def read_judgments(study: "Study | str") -> "pd.DataFrame":
    """Read the judge's comparisons.

    Args:
        study: The study, or its name.

    Returns:
        A row per comparison: `week`, `judge`, `prompt` (its id), `model_a` (shown first),
        `model_b`, `verdict`, and the other columns that docs/methods/judge.md describes.
    """
    from analysis.frames import judgments

    return judgments.read_judgments(find_study(study))


def _prepare() -> None:
    from django.apps import apps

    import evaluation.common.setup  # noqa: F401

    if not apps.is_installed("evaluation"):
        raise UserError("This process runs another Django project. Use Driftline's commands.")
    from evaluation.storage.versions import prepare_database

    prepare_database()
