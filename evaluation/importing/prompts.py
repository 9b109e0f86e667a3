"""Matching imported rows to a study's prompts."""

from collections.abc import Sequence
from typing import Protocol

from evaluation.common.text import counted
from evaluation.importing.outcome import Outcome
from evaluation.models import Prompt, Study
from evaluation.tables import Problems, cells
from evaluation.tables.lookalikes import check_prompt_ids
from evaluation.tables.problems import quoted


class NamesPrompt(Protocol):
    @property
    def prompt_id(self) -> str: ...
    @property
    def prompt(self) -> str: ...
    @property
    def domain(self) -> str: ...
    @property
    def line(self) -> int: ...


class GivesReference(NamesPrompt, Protocol):
    @property
    def reference(self) -> str: ...


def same_text(one: str, other: str) -> bool:
    """Saving a file on another system changes its line ends, and that is no new text."""
    return one == other or one.replace("\r\n", "\n") == other.replace("\r\n", "\n")


def match_prompts(
    study: Study, rows: Sequence[NamesPrompt], problems: Problems, outcome: Outcome
) -> dict[str, int]:
    """The prompt's primary key for each prompt_id, adding what the study does not know yet."""
    prompts = {prompt.key: prompt for prompt in study.prompts.all()}
    # A study file's bank is what every wave asks, so an import must not change it.
    fixed = bool(study.design.models and prompts)
    by_text = {cells.name(prompt.text): prompt for prompt in prompts.values()}
    domains = {cells.folded(prompt.domain): prompt.domain for prompt in prompts.values()}
    new, changed, lines = [], set(), {}
    for row in _distinct(rows):
        text_is_id = cells.name(row.prompt) == row.prompt_id
        prompt = prompts.get(row.prompt_id) or (by_text.get(row.prompt_id) if text_is_id else None)
        if prompt is None and fixed:
            message = f"prompt_id {quoted(row.prompt_id)} is not in the bank of {study}"
            problems.add(row.line, f"{message}; correct it, or import into a new study")
            continue
        if prompt is None:
            new.append(prompt := Prompt(study=study, key=row.prompt_id))
            lines[prompt.key] = row.line
        prompts[row.prompt_id] = prompt
        domain = domains.setdefault(cells.folded(row.domain), row.domain)
        text = "" if text_is_id and prompt.text else row.prompt
        if _complete(prompt, text, domain, row.line, problems, fixed) and prompt.pk:
            changed.add(prompt)
    texts = {prompt.key: prompt.text for prompt in prompts.values()}
    outcome.notes.extend(check_prompt_ids(texts, lines, problems))
    Prompt.objects.bulk_create(sorted(new, key=lambda prompt: prompt.key))
    Prompt.objects.bulk_update(changed, ["text", "domain"], batch_size=100)
    outcome.added.update({"prompt": len(new), "prompt detail": len(changed)})
    return {key: prompt.pk for key, prompt in prompts.items()}


def store_references(
    study: Study, rows: Sequence[GivesReference], problems: Problems, outcome: Outcome
) -> None:
    """After `match_prompts`. A reference holds for the prompt's answers in every wave."""
    stored = list(study.prompts.all())
    prompts = {cells.name(each.text): each for each in stored} | {each.key: each for each in stored}
    filled, passed_over = [], []
    for row in rows:
        prompt = prompts.get(row.prompt_id)
        if not (prompt and row.reference) or same_text(row.reference, cells.name(prompt.reference)):
            continue
        if study.design.models:
            passed_over.append(row.line)
        elif prompt.reference:
            problems.add(row.line, _contradiction(prompt, "reference", row.reference))
        else:
            prompt.reference = row.reference
            filled.append(prompt)
    Prompt.objects.bulk_update(filled, ["reference"], batch_size=100)
    outcome.added["reference"] = len(filled)
    if passed_over:
        outcome.notes.append(
            f"{counted(len(passed_over), 'row')} with a reference that the bank does not have, "
            f"first on {problems.place(passed_over[0])}: the bank decides the scores. To use "
            "these, put them in the bank and run load_study."
        )


def _contradiction(prompt: Prompt, field: str, given: str) -> str:
    return (
        f"prompt {quoted(prompt.key)} already has the {field} {quoted(getattr(prompt, field))}, "
        f"not {quoted(given)}; make them agree, or give this one its own prompt_id"
    )


def _distinct(rows: Sequence[NamesPrompt]) -> list[NamesPrompt]:
    first: dict[tuple[str, str, str], NamesPrompt] = {}
    for row in rows:
        first.setdefault((row.prompt_id, row.prompt, row.domain), row)
    return list(first.values())


def _complete(
    prompt: Prompt, text: str, domain: str, line: int, problems: Problems, fixed: bool
) -> bool:
    """Fill in what the prompt lacks and refuse what contradicts it. True if anything changed."""
    only_named = not fixed and cells.name(prompt.text) == prompt.key
    changed = False
    for field, given in (("text", text), ("domain", domain)):
        held = "" if field == "text" and only_named else getattr(prompt, field)
        if given and not held:
            setattr(prompt, field, given)
            changed = True
        elif given and not same_text(given, held):
            problems.add(line, _contradiction(prompt, field, given))
    return changed
