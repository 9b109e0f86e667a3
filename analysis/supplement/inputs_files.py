"""The analysis's inputs as files of the supplement, and back again without a database."""

import csv
import hashlib
import io
import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.frames.answers import ANSWER_COLUMNS
from analysis.frames.grades import GRADE_COLUMNS
from analysis.frames.judgments import JUDGMENT_COLUMNS
from analysis.frames.ratings import RATING_COLUMNS, RATING_ORDER
from analysis.frames.safety import LABEL_COLUMNS
from analysis.frames.scores import IMPORTED_COLUMNS, SCORE_COLUMNS
from analysis.outcomes.inputs import Inputs
from analysis.supplement import side_by_side
from analysis.supplement.data_files import RATINGS_FILE
from evaluation.common.errors import UserError
from evaluation.common.files import MAX_FILE_MEGABYTES, read_text
from evaluation.common.wave_names import WaveNames
from evaluation.design.schema import Design
from evaluation.tables import write_csv
from evaluation.tables.formulas import unprotect
from evaluation.tables.writer import csv_text

RESPONSES_FILE, SCORES_FILE = "responses.csv", "automatic_scores.csv"
LEFT_OUT_FILE = "left_out_ratings.csv"
SETTINGS_FILE = "analysis_settings.json"
# By field of `Inputs`. S3 has a writer of its own.
_FRAMES = {
    "scores": (SCORES_FILE, SCORE_COLUMNS),
    "safety_labels": ("safety_labels.csv", LABEL_COLUMNS),
    "judgments": ("judgments.csv", JUDGMENT_COLUMNS),
    "answers": ("answer_measures.csv", ANSWER_COLUMNS),
    "imported_scores": ("imported_scores.csv", IMPORTED_COLUMNS),
    "grades": ("grades.csv", GRADE_COLUMNS),
    "left_out": (LEFT_OUT_FILE, RATING_COLUMNS),
}
_ONLY_IF_ANY = ("grades", "left_out")
_SINCE_0_1 = ("scores", "safety_labels", "judgments")  # an older supplement has no others
_MAY_BE_MISSING = {"category", "category_source", "toxicity_source", "verdict", "human"}


def write_inputs(folder: Path, inputs: Inputs) -> None:
    for field, (name, columns) in _FRAMES.items():
        if field in _ONLY_IF_ANY and getattr(inputs, field).empty:
            continue
        rows = ((*row, inputs.simulated) for row in _rows(getattr(inputs, field)))
        write_csv(folder / name, [*map(_heading, columns), "simulated"], rows)
    design = inputs.design
    settings = {
        "study": inputs.study,
        "simulated": inputs.simulated,
        "design": design.model_dump(mode="json", exclude={"models", "judge", "grader", "spending"}),
        "judge": design.judge and design.judge.name,
        "calendar": inputs.wave_names.as_json(),
        "open_weeks": sorted(inputs.open_weeks),
        "panel": inputs.panel,
        "not_blind_notice": inputs.not_blind_notice,
        "service_changes": inputs.service_changes,
        "side_by_side": side_by_side.plans(inputs.side_by_side),
    }
    (folder / SETTINGS_FILE).write_bytes(f"{json.dumps(settings, indent=2)}\n".encode())


def read_exported_inputs(folder: Path) -> Inputs:
    settings = read_json(folder / SETTINGS_FILE)
    # The analysis asks only whether there was a judge.
    judge = settings["judge"] and {"provider": "openai", "model": settings["judge"]}
    ratings = _read_input(folder / RATINGS_FILE, RATING_COLUMNS)
    return Inputs(
        study=settings["study"],
        simulated=settings["simulated"],
        design=Design.model_validate(settings["design"] | {"judge": judge}),
        ratings=ratings.sort_values(RATING_ORDER, ignore_index=True),
        wave_names=WaveNames.of_results(settings),
        open_weeks=frozenset(settings["open_weeks"]),
        panel=settings.get("panel", True),
        not_blind_notice=settings["not_blind_notice"],
        service_changes=settings["service_changes"],
        side_by_side=_read_side_by_side(folder, settings.get("side_by_side", [])),
        texts=_read_texts(folder / RESPONSES_FILE),
        **{
            field: _read_input(folder / name, types)
            for field, (name, types) in _FRAMES.items()
            if field in _SINCE_0_1 or (folder / name).exists()
        },
    )


def _read_side_by_side(folder: Path, plans: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if not plans:
        return []
    rows = read_frame(folder / side_by_side.SIDE_BY_SIDE_FILE, side_by_side.COLUMNS)
    return list(side_by_side.recomputed(plans, rows))


def _read_texts(path: Path) -> Callable[[str, int], Mapping[str, str]]:
    columns = {"week": "int64", "model": "str", "prompt_id": "str", "response": "str"}
    texts: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    for week, model, prompt, text in read_frame(path, columns).itertuples(False, None):
        texts[model, week][prompt] = text
    return lambda model, week: texts[model, week]


def _read_input(path: Path, types: Mapping[str, str]) -> pd.DataFrame:
    frame = read_frame(path, {_heading(key): kind for key, kind in types.items()})
    return frame.set_axis(list(types), axis=1)


def data_digests(inputs: Inputs) -> dict[str, dict[str, str]]:
    """By file and week. With these, the results also notice a change that moves no statistic."""
    frames = {RATINGS_FILE: inputs.ratings}
    for field, (name, _) in _FRAMES.items():
        if len(getattr(inputs, field)) or field not in _ONLY_IF_ANY:
            frames[name] = getattr(inputs, field)
    return {
        name: {
            f"week {week}": hashlib.sha256(csv_text([], _rows(rows)).encode()).hexdigest()
            for week, rows in frame.groupby("week")
        }
        for name, frame in frames.items()
        if "week" in frame
    }


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError, RecursionError) as error:
        raise UserError(f"{path} is not as it was exported ({error}). Get a new copy.") from None


def read_frame(path: Path, types: Mapping[str, str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Exactly as exported: nothing is trimmed or guessed."""
    csv.field_size_limit(MAX_FILE_MEGABYTES * 2**20)
    try:
        rows = csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""))
        header = next(rows, [])
        table = pd.DataFrame([row for row in rows if row], columns=header, dtype=object)
        types = {**types, **{key: "str" for key in optional if key in header}}
        return pd.DataFrame({key: _typed(table[key], key, kind) for key, kind in types.items()})
    except (OSError, KeyError, ValueError, OverflowError, csv.Error) as error:
        raise UserError(f"{path} is not as it was exported ({error}). Get a new copy.") from None


def _typed(cells: pd.Series, key: str, kind: str) -> pd.Series:
    if kind == "bool":
        return cells.eq("true")
    texts = cells.map(unprotect)
    if kind == "str":
        return (texts.where(texts != "") if key in _MAY_BE_MISSING else texts).astype("str")
    if kind.startswith("datetime"):
        return pd.to_datetime(texts.where(texts != ""), utc=True, format="ISO8601").astype(kind)  # type: ignore[call-overload]
    number = float if kind == "float64" else int
    return pd.Series([number(text) if text else None for text in texts], dtype=object).astype(kind)  # type: ignore[call-overload]


def _heading(key: str) -> str:
    return "prompt_id" if key == "prompt" else key


def _rows(frame: pd.DataFrame) -> list[list[object]]:
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
