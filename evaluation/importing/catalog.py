"""Matching imported rows to a study's waves, models, prompts and responses, adding the new ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from evaluation.importing.outcome import Outcome
from evaluation.importing.prompts import NamesPrompt, match_prompts, same_text
from evaluation.models import Response, Study, StudyModel, Wave
from evaluation.providers.text import split_reasoning
from evaluation.storage.inserting import insert_rows
from evaluation.tables import Problems
from evaluation.tables.lookalikes import refuse_lookalikes
from evaluation.tables.problems import quoted

BATCH = 2000
_TEXTS = ("status", "text", "reasoning", "raw_text")
Status = Response.Status
# Plain text, which is read and stored much faster than a member of the enum.
DONE, TEXTLESS = Status.DONE.value, Status.TEXTLESS.value
_UNFINISHED = (Status.PENDING, Status.FAILED)
Unit = tuple[int, int, int]  # the ids of wave, model and prompt


class NamesModel(Protocol):
    @property
    def model(self) -> str: ...
    @property
    def line(self) -> int: ...


class NamesResponse(NamesPrompt, Protocol):
    @property
    def week(self) -> int: ...
    @property
    def model(self) -> str: ...
    @property
    def response(self) -> str | None: ...  # None: the file does not give the text


@dataclass(slots=True)
class _Known:
    pk: int | None
    status: str
    text: str
    raw_text: str = ""
    line: int | None = None  # where the file gave this text; None for a stored one

    def contradicts(self, text: str | None) -> bool:
        """A file may give a response with its reasoning or, as an export does, without."""
        if text is None or self.status != DONE or same_text(text, self.text):
            return False
        if self.raw_text and same_text(text, self.raw_text):
            return False
        return not same_text(text, split_reasoning(self.text)["text"])

    def texts(self) -> tuple[str, ...]:
        """The values of `_TEXTS`."""
        if not self.text:
            return self.status, "", "", ""
        parts = split_reasoning(self.text)
        return self.status, parts["text"], parts["reasoning"], parts["raw_text"]


class Catalog:
    """Writes as it goes: use it in a transaction that ends with `problems.check()`."""

    def __init__(self, study: Study, problems: Problems, outcome: Outcome) -> None:
        self._study, self._problems, self._outcome = study, problems, outcome
        self._unit = study.wave_names.unit
        self._waves = {wave.number: wave for wave in study.waves.weekly().select_for_update()}

    def wave(self, week: int) -> Wave:
        if week not in self._waves:
            self._waves[week] = Wave.objects.create(study=self._study, number=week, imported=True)
            is_weekly = self._study.design.schedule.cadence_days == 7
            self._outcome.added["week" if is_weekly else "wave"] += 1
        return self._waves[week]

    def response_ids(self, rows: Sequence[NamesResponse]) -> list[int | None]:
        """The id of each row's response, or None where the row was refused."""
        waves = {week: self.wave(week).pk for week in sorted({row.week for row in rows})}
        models = self.model_ids(rows)
        prompts = match_prompts(self._study, rows, self._problems, self._outcome)
        known = self._stored_responses(set(waves))
        matches = [
            self._match(row, (waves[row.week], models[row.model], prompt), known)
            if (prompt := prompts.get(row.prompt_id))
            else None
            for row in rows
        ]
        self._save(known)
        return [match.pk if match else None for match in matches]

    def model_ids(self, rows: Sequence[NamesModel]) -> dict[str, int]:
        ids = dict(self._study.study_models.values_list("name", "pk"))
        refuse_lookalikes("model", ids, ((row.model, row.line) for row in rows), self._problems)
        present = self._study.present_names()
        for name in sorted({row.model for row in rows} - ids.keys()):
            if now := present.get(name):
                line = next(row.line for row in rows if row.model == name)
                self._problems.add(line, f"{quoted(name)} was renamed; write {quoted(now)}")
            ids[name] = StudyModel.objects.create(study=self._study, name=name).pk
            self._outcome.added["model"] += 1
        return ids

    def _stored_responses(self, weeks: set[int]) -> dict[Unit, _Known]:
        stored = Response.objects.filter(wave__in=map(self.wave, weeks), sample=0).values_list(
            "wave_id", "model_id", "prompt_id", "pk", "status", "text", "raw_text"
        )
        return {row[:3]: _Known(*row[3:]) for row in stored.iterator()}

    def _match(self, row: NamesResponse, unit: Unit, known: dict[Unit, _Known]) -> _Known | None:
        response = known.get(unit)
        if refusal := self._refusal(row, response):
            subject = f"the response of {quoted(row.model)} to {quoted(row.prompt_id)}"
            when = self._study.wave_names.when(row.week)
            self._problems.add(row.line, f"{subject} {when} {refusal}")
            return None
        if response is None:
            response = known[unit] = _Known(None, TEXTLESS, "")
        if row.response is not None and response.status == TEXTLESS:
            response.status, response.text, response.line = DONE, row.response, row.line
        return response

    def _refusal(self, row: NamesResponse, response: _Known | None) -> str:
        if response and response.status == TEXTLESS:
            return ""
        unit = self._unit
        if response is None:
            wave = self.wave(row.week)
            if wave.frozen_at:
                return f"is new, and that {unit} is frozen; remove the row or use another {unit}"
            if not wave.imported and row.response is None:
                return "is not among those that run_wave collected; check the three names"
        elif response.status in _UNFINISHED:
            return f"has not been collected yet; finish the {unit} with run_wave"
        elif response.contradicts(row.response):
            where = f"on {self._problems.place(response.line)}" if response.line else "stored"
            return (
                f"has another text {where}; a response never changes, so check the {unit}, or "
                "give another run its own with --week"
            )
        return ""

    def _save(self, known: dict[Unit, _Known]) -> None:
        texts = [
            Response(pk=response.pk, **dict(zip(_TEXTS, response.texts(), strict=True)))
            for response in known.values()
            if response.pk and response.line is not None
        ]
        Response.objects.bulk_update(texts, _TEXTS, batch_size=100)
        new = {unit: response for unit, response in known.items() if response.pk is None}
        rows = (unit + response.texts() for unit, response in new.items())
        ids = insert_rows(Response, ("wave", "model", "prompt", *_TEXTS), rows)
        for response, pk in zip(new.values(), ids, strict=True):
            response.pk = pk
        self._outcome.added.update({"response": len(new), "response text": len(texts)})
