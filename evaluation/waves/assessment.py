"""All that is measured on responses without a rater or a judge: scores, then safety labels."""

from evaluation.models import Response, Study
from evaluation.safety import label_responses
from evaluation.scoring import score_responses
from evaluation.waves.reasoning import set_reasoning_apart


def assess_study(study: Study, *, redo: bool = False) -> list[str]:
    """Fill in what is missing or outdated; with `redo`, compute it all again. Returns warnings.

    It takes every weekly wave, since weeks scored by different rules would look like drift.
    Call it outside a transaction: running code and a classifier is slow.
    """
    responses = Response.objects.filter(wave__in=study.waves.weekly())
    return [
        *set_reasoning_apart(study),
        *score_responses(study, responses, redo=redo),
        *label_responses(study, responses, redo=redo),
    ]
