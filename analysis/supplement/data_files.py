"""The files for programs: the prompt bank (S1), the ratings (S3) and the calls (S4)."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.supplement.record import Record
from evaluation.design.public import public_settings, public_spec
from evaluation.studies.bank import bank_columns, bank_rows
from evaluation.tables import write_csv

BANK_FILE, RATINGS_FILE = "S1_prompt_bank.csv", "S3_ratings.csv"
RATING_COLUMNS = (
    "week", "model", "prompt_id", "domain", "rater", "criterion", "score",
    "rated_week", "adjudicated_score", "simulated",
)  # fmt: skip


def write_bank(path: Path, record: Record) -> None:
    retired = ["retired"] if any(prompt.retired for prompt in record.prompts) else []
    rows = (
        {**row, "sha256": prompt.sha256, "simulated": record.study.simulated}
        | dict.fromkeys(retired, prompt.retired)
        for prompt, row in zip(record.prompts, bank_rows(record.prompts), strict=True)
    )
    write_csv(path, (*bank_columns(record.prompts), *retired, "sha256", "simulated"), rows)


def write_ratings(path: Path, record: Record) -> None:
    write_csv(path, RATING_COLUMNS, _rating_rows(record))


def _rating_rows(record: Record) -> Iterator[dict[str, object]]:
    # The study's own order of criteria, since an import takes its order from the file.
    place = {name: index for index, name in enumerate(record.study.design.rating.criteria)}
    ordered = record.ratings.assign(place=record.ratings["criterion"].map(place)).sort_values(
        ["week", "model", "prompt", "rated_week", "rater", "place"]
    )
    # Where no rater is simulated, the study's mark is about its responses and covers every row.
    all_simulated = record.study.simulated and record.simulated_raters.isdisjoint(ordered["rater"])
    stored = ordered[[name.removesuffix("_id") for name in RATING_COLUMNS[:-1]]]
    for values in stored.itertuples(index=False, name=None):
        row = dict(zip(RATING_COLUMNS[:-1], values, strict=True))
        agreed = row["adjudicated_score"]
        row["adjudicated_score"] = "" if pd.isna(agreed) else int(agreed)
        row["simulated"] = all_simulated or row["rater"] in record.simulated_raters
        yield row


def parameters_json(record: Record) -> str:
    """One JSON document, with a line for each call so that it can be searched and compared."""
    head = {
        "study": record.study.name,
        "simulated": record.study.simulated,
        "bank_sha256": record.bank_hash,
        "settings": public_settings(record.study.design),
        "models": describe_models(record),
        "waves": [
            {
                "kind": wave.kind,
                "week": wave.number,
                "seed": wave.seed,
                "imported": wave.imported,
                "week_forced": wave.week_forced,
                "started_at": None if wave.imported else wave.started_at,
                "environment": wave.environment,
            }
            for wave in record.waves
        ],
    }
    calls = ",".join(f"\n    {_json(_call(row))}" for row in record.responses if _was_called(row))
    opening = _json(head, indent=2).removesuffix("\n}")
    return f'{opening},\n  "calls": [{calls}\n  ]\n}}\n'


def describe_models(record: Record) -> list[dict[str, Any]]:
    """Each model's entry in the study file, without access details, and what its waves pinned."""
    specs = {spec.name: public_spec(spec) for spec in record.study.design.models}
    return [
        {"name": model.name, **specs.get(model.name, {}), "pinned": model.pinned}
        for model in record.models
    ]


def _call(response: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in response.items() if value or key != "tool_calls"}


def _was_called(response: dict[str, Any]) -> bool:
    return bool(response["attempts"] or response["called_at"])


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(
        value, indent=indent, ensure_ascii=False, allow_nan=False, default=datetime.isoformat
    )
