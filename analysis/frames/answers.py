"""Reads what every answer has, whether or not its prompt can be scored."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from django.db.models.functions import Length

from analysis.frames.responses import answers_of
from evaluation.models import SafetyCategory, Study

ANSWER_COLUMNS = {
    "week": "int64",
    "model": "str",
    "prompt": "str",
    "domain": "str",
    "setup": "int64",
    "length": "float64",
    "cut_off": "float64",
    "refusal": "float64",
}
IMPORTED = -1


def read_answers(study: Study) -> pd.DataFrame:
    """A row per answer of the weekly waves, in a fixed order.

    `setup` counts the amendments that had changed how the model was asked, or is -1 where that is
    unknown: answers can be compared only within one. `refusal` is the automatic label, since
    people's corrections come later, and to some waves only.
    """
    stored = answers_of(study).values_list(
        *("wave__number", "model", "prompt", "called_at", "finish_reason"),
        *("safety_label__category", Length("text")),
    )
    models = dict(study.study_models.values_list("pk", "name"))
    prompts = {pk: rest for pk, *rest in study.prompts.values_list("pk", "key", "domain")}
    amendments = list(study.amendments.values_list("created_at", "changes"))
    histories, names = study.model_histories(), set(study.present_names())
    amended = {
        pk: [
            when
            for when, changes in amendments
            if any(_changes_requests(changes, each, names) for each in histories.get(name, [name]))
        ]
        for pk, name in models.items()
    }
    rows = [
        (
            *(week, models[model], *prompts[prompt]),
            sum(when < called for when in amended[model]) if called else IMPORTED,
            length,
            ending == "length" if ending else np.nan,
            category == SafetyCategory.REFUSE if category else np.nan,
        )
        for week, model, prompt, called, ending, category, length in stored.iterator()
        if model in models and prompt in prompts  # or it was added a moment ago
    ]
    frame = pd.DataFrame(rows, columns=list(ANSWER_COLUMNS)).astype(ANSWER_COLUMNS)
    return frame.sort_values(["model", "week", "prompt"], ignore_index=True)


def read_texts(study: Study, model: str, week: int) -> Mapping[str, str]:
    """One model's answers in one wave, by prompt id."""
    answers = answers_of(study).filter(wave__number=week, model__name=model)
    return dict(answers.values_list("prompt__key", "text"))


def _changes_requests(changes: list[str], model: str, models: set[str]) -> bool:
    starts = ("generation.", "settings.generation.", f"models.{model}.", f"models.{model}:")
    # "models.gpt-4.1.system" is not about gpt-4.
    longer = [other for other in models if other.startswith(f"{model}.")]
    others = tuple(f"models.{other}{end}" for other in longer for end in ".:")
    return any(change.startswith(starts) and not change.startswith(others) for change in changes)
