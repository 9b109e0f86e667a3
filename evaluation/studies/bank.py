"""The prompts table: a study's bank as a file."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NamedTuple

from evaluation.models import Prompt
from evaluation.starter import DOMAINS
from evaluation.tables import Column, cells, read_table
from evaluation.tables.problems import quoted

BANK_COLUMNS = ("prompt_id", "prompt", "domain", "reference", "tests", "schema", "policy")
_STANDARD_DOMAINS = {cells.folded(domain): domain for domain in DOMAINS}


def domain_name(cell: str) -> str:
    """Temperatures, rubrics and scores hang on the standard names, so `Factual QA` is mapped."""
    return _STANDARD_DOMAINS.get(cells.folded(cell)) or cells.name(cell)


def json_schema(cell: str) -> str:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for

    try:
        schema = json.loads(cell)
        if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
            raise ValueError('is not a JSON Schema; write an object such as {"type": "array"}')
        validator_for(schema, Draft202012Validator).check_schema(schema)
    except json.JSONDecodeError as error:
        raise ValueError(f"is not valid JSON: {error.msg} at character {error.pos + 1}") from None
    except SchemaError as error:
        raise ValueError(f"is not a JSON Schema: at {error.json_path}, {error.message}") from None
    except RecursionError:
        raise ValueError("nests too deeply; flatten it") from None
    return cell


class PromptRow(NamedTuple):
    prompt_id: Annotated[str, Column(stand_in="prompt")]
    prompt: Annotated[str, Column(cells.text)]
    domain: Annotated[str, Column(domain_name)]
    reference: Annotated[str, Column(cells.text)] = ""
    tests: Annotated[str, Column(cells.text)] = ""
    schema: Annotated[str, Column(json_schema)] = ""
    policy: Annotated[bool, Column(cells.flag)] = False
    line: int = 0


def read_bank(path: Path, notes: list[str] | None = None) -> list[Prompt]:
    """The file's prompts, checked but unsaved and without a study. Warnings go into `notes`."""
    table = read_table(path, PromptRow, defer_problems=True)
    problems = table.problems()
    first_lines: dict[str, int] = {}
    domains: dict[str, str] = {}
    for row in table.rows:
        if (first := first_lines.setdefault(row.prompt_id, row.line)) != row.line:
            problems.add(
                row.line,
                f"prompt_id {quoted(row.prompt_id)} is also on {problems.place(first)}; "
                "give each prompt its own",
            )
    problems.check()
    if notes is not None:
        notes += table.notes()
    return [
        Prompt(
            key=row.prompt_id,
            text=row.prompt,
            domain=domains.setdefault(cells.folded(row.domain), row.domain),
            reference=row.reference,
            tests=row.tests,
            schema=row.schema,
            policy=row.policy,
        )
        for row in table.rows
    ]


def bank_rows(prompts: Iterable[Prompt]) -> list[dict[str, object]]:
    """Prompts as rows of the prompts table, for `write_csv` with `BANK_COLUMNS`."""
    return [
        {
            "prompt_id": prompt.key,
            "prompt": prompt.text,
            "domain": prompt.domain,
            "reference": prompt.reference,
            "tests": prompt.tests,
            "schema": prompt.schema,
            "policy": prompt.policy,
        }
        for prompt in prompts
    ]
