"""What can be known of a study file's applications without calling or importing them."""

import shutil
import symtable
from collections.abc import Iterator, Sequence
from importlib.util import decode_source
from pathlib import Path

from evaluation.common.errors import UserError
from evaluation.common.files import read_bytes
from evaluation.common.text import counted
from evaluation.design import body_template
from evaluation.design.application_specs import HttpSpec, PythonSpec
from evaluation.design.model_specs import ModelSpec
from evaluation.models import Prompt
from evaluation.providers.permits import Permit


def locate(spec: PythonSpec, study_file: Path, place: str) -> Permit:
    """`place` is the entry, such as models[2]."""
    file = _beside(study_file, spec.file).resolve()
    where = f"{study_file}: {place}"
    if not file.is_file():
        raise UserError(
            f"{where}.function: there is no file {file}. Give its path from the study file."
        )
    if problem := _problem(file, spec):
        raise UserError(f"{where}.function: {problem}")
    python = ""
    if spec.interpreter:
        # Not resolved: a virtual environment's Python is a link to the system's.
        beside = _beside(study_file, spec.interpreter)
        python = shutil.which(beside.absolute()) or shutil.which(spec.interpreter) or ""
        if not python:
            raise UserError(
                f"{where}.interpreter: there is no program {beside}. Give its path from the "
                "study file, such as .venv/bin/python."
            )
    return Permit(str(file), spec.attribute, python and str(Path(python).absolute()))


def stored_function(spec: PythonSpec) -> str:
    """It is published, so a file outside the study's folder keeps only its name."""
    file = Path(spec.file)
    outside = file.is_absolute() or {"..", "~"} & set(file.parts)
    return f"{file.name if outside else file.as_posix()}:{spec.attribute}"


def _beside(study_file: Path, name: str) -> Path:
    return Path(name).expanduser() if name.startswith("~/") else study_file.parent / name


def _problem(file: Path, spec: PythonSpec) -> str:
    source = read_bytes(file)
    try:
        table = symtable.symtable(decode_source(source), file.name, "exec")
    except (SyntaxError, ValueError, RecursionError) as error:
        # Another interpreter may know newer syntax.
        return "" if spec.interpreter else f"{file} is not valid Python: {error}. Correct it."
    if {spec.attribute, "__getattr__"} & set(table.get_identifiers()) or b"import *" in source:
        return ""
    known = ", ".join(each.get_name() for each in table.get_symbols() if each.is_namespace())
    remedy = f"Name one of: {known}." if known else f"Add `def {spec.attribute}(messages):` to it."
    return f"{file} has no function {spec.attribute}. {remedy}"


def unsent_parts(models: Sequence[ModelSpec], prompts: Sequence[Prompt]) -> Iterator[str]:
    """Notes on what the bank has and a body leaves out. The application may well have its own."""
    counts = {
        "messages": ("earlier turns", sum(bool(prompt.messages) for prompt in prompts)),
        "tools": ("tools", sum(bool(prompt.tools) for prompt in prompts)),
    }
    for spec in models:
        for name, (what, count) in counts.items():
            if count and isinstance(spec, HttpSpec) and name not in body_template.places(spec.body):
                yield (
                    f"{spec.name} is not sent the {what} of {counted(count, 'prompt')}. "
                    f'To send them, put "{{{name}}}" in its body.'
                )
