"""Keeping a study's stored scores in step with its responses, prompts and settings."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing

from django.db.models import Q, QuerySet

from evaluation.common.text import counted, printable
from evaluation.models import AutomaticScore, Prompt, Response, Study
from evaluation.scoring.metrics import CHECKS, METRICS, PASS_AT_1, RULES_VERSION, Scorer, Scorers
from evaluation.scoring.passes import estimate
from evaluation.scoring.score import AMBIGUOUS, NOT_APPLICABLE, Score

SAMPLE_PASSED = "sample_passed"  # its own name, so that no mean of pass@1 takes in extra samples
MAX_NOTE = 400
_OURS = Q(metric__in=(*METRICS, *CHECKS, SAMPLE_PASSED)) | Q(metric__startswith="pass@")
_AMBIGUOUS_ADVICE = (
    "Such a reply can be read in more than one way. Have the prompt ask for a last line that "
    "starts with 'Answer:'."
)

Key = tuple[int, str]  # response and metric


def score_responses(
    study: Study, responses: QuerySet[Response], *, redo: bool = False
) -> list[str]:
    """Compute the scores that are missing, unmeasured or outdated; with `redo`, all of them.

    Each prompt's scores are stored as they are done. Call it outside a transaction, since running
    code is slow. Returns warnings.
    """
    responses = responses.filter(wave__study=study)
    unmeasured: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    caveats: set[str] = set()
    scored = AutomaticScore.objects.filter(_OURS, response__in=responses)
    has_scores = set(scored.values_list("response__prompt", flat=True).distinct())
    with closing(Scorers(study.design.scoring)) as scorers:
        for prompt in study.prompts.filter(pk__in=responses.values("prompt")).order_by("pk"):
            applying = scorers.for_prompt(prompt)
            if applying or prompt.pk in has_scores:
                sheet = _Sheet(study, prompt, responses.filter(prompt=prompt))
                sheet.fill(applying, redo)
                caveats |= sheet.caveats
                for metric, reason in sheet.failures:
                    unmeasured[metric, reason][prompt.key] += 1
    return [_warning(*cause, prompts) for cause, prompts in unmeasured.items()] + sorted(caveats)


def reported_scores(study: Study) -> QuerySet[AutomaticScore]:
    """The scores of the weekly waves, without the results of single extra samples."""
    return AutomaticScore.objects.filter(
        response__wave__in=study.waves.weekly(), response__sample=0
    )


class _Sheet:
    """The scores of the responses to one prompt."""

    def __init__(self, study: Study, prompt: Prompt, responses: QuerySet[Response]) -> None:
        self._settings, self._responses = study.design.scoring, responses
        self._source = _source(study, prompt)
        self._stored = {
            (row.response_id, row.metric): row
            for row in AutomaticScore.objects.filter(_OURS, response__in=responses)
        }
        self._scores: dict[Key, Score] = {}
        self.failures: list[tuple[str, str]] = []
        self.caveats: set[str] = set()

    def fill(self, scorers: dict[str, Scorer], redo: bool) -> None:
        answered = self._responses.filter(status=Response.Status.DONE)
        for pk, sample in list(answered.values_list("pk", "sample")):
            for metric, scorer in scorers.items():
                if not sample or metric == PASS_AT_1:
                    self._score((pk, SAMPLE_PASSED if sample else metric), scorer, redo)
        if PASS_AT_1 in scorers:
            self._scores.update(list(self._pass_rates()))
        self._save()

    def _score(self, key: Key, scorer: Scorer, redo: bool) -> None:
        row = self._stored.get(key)
        is_final = row and (
            row.value is not None or row.note.startswith((AMBIGUOUS, NOT_APPLICABLE))
        )
        if row and is_final and row.source == self._source:
            self._scores[key] = Score(row.value, row.note)
            if not redo:
                return
        score = scorer(Response.objects.values_list("text", flat=True).get(pk=key[0]))
        if score.note.startswith(AMBIGUOUS):
            self.failures.append((key[1], _AMBIGUOUS_ADVICE))
            self._scores[key] = score
        elif score.value is None and not score.note.startswith(NOT_APPLICABLE):
            self.failures.append((key[1], score.note))
            self._scores.setdefault(key, score)  # a fault erases no result that still holds
        else:
            self._scores[key] = score
            if score.value == 1 and score.note:
                self.caveats.add(f"{key[1]}: {score.note}")

    def _pass_rates(self) -> Iterator[tuple[Key, Score]]:
        """pass@k goes on the rated response, in the waves that asked for extra samples."""
        units: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        for wave, model, sample, pk in self._responses.values_list("wave", "model", "sample", "pk"):
            units[wave, model][sample] = pk
        for samples in units.values():
            rated = samples.pop(0, 0)
            if samples and (rated, PASS_AT_1) in self._scores:
                found = (self._scores.get((pk, SAMPLE_PASSED)) for pk in samples.values())
                results = [score.value for score in found if score]
                for k in set(self._settings.pass_at_k) - {1}:
                    yield (rated, f"pass@{k}"), estimate(results, k)

    def _save(self) -> None:
        changed = []
        for (pk, metric), (value, note) in self._scores.items():
            note = printable(note).encode(errors="replace").decode()[:MAX_NOTE]
            row = self._stored.pop((pk, metric), None)
            if not row or (row.value, row.note, row.source) != (value, note, self._source):
                changed.append(
                    AutomaticScore(
                        response_id=pk, metric=metric, value=value, note=note, source=self._source
                    )
                )
        AutomaticScore.objects.bulk_create(
            changed,
            update_conflicts=True,
            unique_fields=["response", "metric"],
            update_fields=["value", "note", "source"],
        )
        for row in self._stored.values():  # what is left no longer applies
            row.delete()


def _source(study: Study, prompt: Prompt) -> str:
    """Names all that decides a score. Weeks scored under different rules would look like drift."""
    settings = study.design.scoring.model_dump_json(
        include={"allow_json_fence", "code_seconds", "code_memory_mb"}
    )
    digest = hashlib.sha256((prompt.sha256 + settings).encode()).hexdigest()
    return f"rules {RULES_VERSION}, {digest[:12]}"


def _warning(metric: str, reason: str, prompts: Counter[str]) -> str:
    first, *others = prompts
    where = f"prompt {first}" + (f" and {len(others):,} more" if others else "")
    if metric == SAMPLE_PASSED:
        return f"pass@k: {counted(prompts.total(), 'sample')} not measured ({where}). {reason}"
    return f"{metric}: {counted(prompts.total(), 'response')} not measured ({where}). {reason}"
