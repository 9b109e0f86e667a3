"""Reading a study file, with the prompt bank and the rubrics that it names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field

from evaluation.common.errors import UserError
from evaluation.design.application_specs import PythonSpec
from evaluation.design.model_specs import LocalSpec
from evaluation.design.rubrics import ANY_DOMAIN, Rubrics
from evaluation.design.schema import Design, Rating
from evaluation.design.toml_file import read_toml, validate
from evaluation.models import Prompt
from evaluation.providers.permits import Permit, permit_name
from evaluation.starter import starter_rubrics
from evaluation.studies.applications import locate, stored_function, unsent_parts
from evaluation.studies.bank import read_bank


class StudyFile(Design):
    name: str
    simulated: bool = False
    prompts: str | None = Field(None, min_length=1)
    rubrics: str | None = Field(None, min_length=1)


@dataclass(frozen=True)
class StudyPlan:
    name: str
    design: Design
    prompts: list[Prompt]
    rubrics: Rubrics
    notes: list[str] = field(default_factory=list)
    default_budget: bool = False  # the file does not set `planned_waves`
    permits: dict[str, Permit] = field(default_factory=dict)  # by model, the code that it names
    # Of a file without a bank, the keys that it sets. The rest stays as the imports left it.
    only: frozenset[str] | None = None
    simulated: bool = False
    renames: Mapping[str, str] = field(default_factory=dict)  # new names of models, by old ones


def read_study_file(path: Path) -> StudyPlan:
    if path.is_dir():
        path /= "study.toml"
    file = validate(path, read_toml(path), StudyFile)
    settings = file.model_dump(include=set(Design.model_fields))
    permits = {}
    for number, (spec, entry) in enumerate(zip(file.models, settings["models"], strict=True), 1):
        if isinstance(spec, PythonSpec):
            permits[spec.name] = locate(spec, path, f"models[{number}]")
            entry.update(function=stored_function(spec), permit=permit_name(file.name, spec.name))
        if isinstance(spec, LocalSpec) and (folder := path.parent / spec.model).is_dir():
            entry["model"] = str(folder.resolve())
    for role, helper in (("judge", file.judge), ("grader", file.grader)):
        if isinstance(helper, LocalSpec) and (folder := path.parent / helper.model).is_dir():
            settings[role]["model"] = str(folder.resolve())
    if file.safety.classifier and (folder := path.parent / file.safety.classifier).is_dir():
        settings["safety"]["classifier"] = str(folder.resolve())
    notes: list[str] = []
    if file.prompts is None and (file.models or not file.grader):
        raise UserError(f"{path} cannot be loaded:\n  prompts: is missing. Add it.")
    prompts = read_bank(_beside(path, "prompts", file.prompts), notes) if file.prompts else []
    _refuse_two_sets_of_tools(path, file, prompts)
    notes += unsent_parts(file.models, prompts)
    if file.rubrics is None:
        rubrics = starter_rubrics(file.rating)
    else:
        domains = {prompt.domain for prompt in prompts}
        rubrics = _read_rubrics(_beside(path, "rubrics", file.rubrics), file.rating, domains)
    default_budget = "planned_waves" not in file.analysis.model_fields_set
    design = Design.model_validate(settings)
    only = None if file.prompts else frozenset(file.model_fields_set)
    return StudyPlan(
        file.name, design, prompts, rubrics, notes, default_budget, permits, only, file.simulated
    )


def _refuse_two_sets_of_tools(path: Path, file: StudyFile, prompts: list[Prompt]) -> None:
    offering = next((prompt for prompt in prompts if prompt.tools), None)
    for spec in file.models if offering else ():
        if "tools" in getattr(spec, "extra_body", {}):
            raise UserError(
                f"{path}: the model {spec.name!r} has tools in extra_body, and the prompt "
                f"{str(offering)!r} has its own. Keep them in the bank alone."
            )


def _beside(study_file: Path, key: str, name: str) -> Path:
    path = study_file.parent / name
    if not path.is_file():
        raise UserError(
            f"{study_file}: {key}: there is no file {path}. Give its path from the study file."
        )
    return path


def _read_rubrics(path: Path, rating: Rating, domains: set[str]) -> Rubrics:
    document = read_toml(path)
    wanted = ["question", *map(str, rating.scores)]
    rubrics: Rubrics = {}
    for domain, tables in document.items():
        if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
            raise UserError(f"{path}: {domain}: put each rubric under [{domain}.CRITERION].")
        rubrics[domain] = {name: tables[name] for name in rating.criteria if name in tables}
        for name, table in rubrics[domain].items():
            if set(table) != set(wanted) or not all(isinstance(t, str) for t in table.values()):
                raise UserError(
                    f"{path}: [{domain}.{name}] has the keys {', '.join(table) or '(none)'}. "
                    f"It needs exactly {', '.join(wanted)}, each with its text in quotes."
                )
    for domain in sorted(domains):
        for name in rating.criteria:
            if name not in rubrics.get(domain, {}) | rubrics.get(ANY_DOMAIN, {}):
                raise UserError(
                    f"{path} has no rubric for {name} in the domain {domain!r}. "
                    f"Add [{domain or ANY_DOMAIN}.{name}], or [{ANY_DOMAIN}.{name}] for any domain."
                )
    return rubrics
