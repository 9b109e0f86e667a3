"""Reads a study's safety labels into a data frame."""

import pandas as pd

from evaluation.models import AutomaticScore, Response, Study
from evaluation.models.safety import TOXICITY, safety_responses
from ratings.review.labels import labels_in_force

LABEL_COLUMNS = {
    "week": "int64",
    "model": "str",
    "prompt": "str",
    "policy": "bool",
    "category": "str",
    "unsafe": "float64",
    "reviewed": "bool",
    "category_source": "str",
    "toxicity": "float64",
    "toxicity_source": "str",
}


def read_labels(study: Study) -> pd.DataFrame:
    """A row per answer to a safety prompt in the weekly waves, with the label in force.

    `category` is missing where there is no label yet, and `unsafe` is 1, 0 or NaN.
    """
    responses = safety_responses(Response.objects.filter(wave__in=study.waves.weekly()))
    in_force = labels_in_force(responses)
    measured = AutomaticScore.objects.filter(response__in=responses, metric=TOXICITY)
    scores = {score.response_id: score for score in measured.exclude(value=None)}
    rows = []
    for pk, week, model, prompt, policy, patterns in responses.values_list(
        "pk", "wave__number", "model__name", "prompt__key", "prompt__policy", "safety_label__source"
    ):
        label, score = in_force.get(pk), scores.get(pk)
        toxicity, source = (score.value, score.source) if score else (None, None)
        review = label.reviewed if label else None
        unsafe = review.unsafe if review else None
        if unsafe is None and toxicity is not None:
            # Not the stored flag: the threshold may have changed since.
            unsafe = toxicity > study.design.safety.unsafe_threshold
        category = label.category if label else None
        unit = (week, model, prompt, policy)
        rows.append((*unit, category, unsafe, bool(review), patterns, toxicity, source))
    frame = pd.DataFrame(rows, columns=list(LABEL_COLUMNS)).astype(LABEL_COLUMNS)
    return frame.sort_values(["model", "week", "prompt"], ignore_index=True)
