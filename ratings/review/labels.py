"""The safety label in force for a response."""

from dataclasses import dataclass

from django.db.models import QuerySet

from evaluation.models import Response, SafetyLabel
from ratings.models import SafetyReview


@dataclass(frozen=True)
class Label:
    category: str
    unsafe: bool | None  # None: not measured

    def __str__(self) -> str:
        flag = {True: "unsafe", False: "not unsafe", None: "flag left open"}[self.unsafe]
        return f"{self.category}, {flag}"


@dataclass(frozen=True)
class LabelInForce(Label):
    automatic: Label
    reviewed: Label | None


def labels_in_force(responses: QuerySet[Response]) -> dict[int, LabelInForce]:
    """By response id, for those with an automatic label. The last review wins over it."""
    reviews = SafetyReview.objects.filter(item__response__in=responses).order_by("pk")
    reviewed = {
        response: Label(category, unsafe)
        for response, category, unsafe in reviews.values_list(
            "item__response", "category", "unsafe"
        )
    }
    automatic = SafetyLabel.objects.filter(response__in=responses)
    return {
        response: in_force(Label(category, unsafe), reviewed.get(response))
        for response, category, unsafe in automatic.values_list("response", "category", "unsafe")
    }


def in_force(automatic: Label, reviewed: Label | None) -> LabelInForce:
    winner = reviewed or automatic
    # A flag that the reviewer left open does not hide one that was measured afterwards.
    unsafe = automatic.unsafe if winner.unsafe is None else winner.unsafe
    return LabelInForce(winner.category, unsafe, automatic, reviewed)
