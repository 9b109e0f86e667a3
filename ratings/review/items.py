"""What there is to review, who gets which item, and saving a reviewer's label."""

from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Count, F, Min, Q, QuerySet
from django.utils import timezone

from evaluation.design.schema import SAFETY_DOMAIN
from evaluation.models import Response, Study, Wave
from ratings.calibration.clearance import may_rate
from ratings.models import Lead, Rater, ReviewItem, SafetyReview
from ratings.review.labels import Label


class ReviewEndedError(Exception):
    """The item's wave has closed, or the study no longer reviews."""


class DisagreementError(Exception):
    """Saving would replace another reviewer's label, which this one has not been shown."""


@dataclass(frozen=True)
class Progress:
    done: int
    total: int

    @property
    def left(self) -> int:
        return self.total - self.done


def wave_progress(wave: Wave) -> Progress:
    return _progress(_reviewable(wave.study).filter(wave=wave))


def open_progress(study: Study) -> Progress:
    """Over all waves that have yet to close."""
    return _progress(_open(study))


def _reviewable(study: Study) -> QuerySet[Response]:
    rating = study.design.rating
    if not (rating.safety_review and rating.raters_per_response):
        return Response.objects.none()
    return Response.objects.rateable().filter(
        wave__study=study,
        wave__kind=Wave.Kind.WEEKLY,
        # Naming both lets the database look up these responses, and not go through all.
        model__in=study.study_models.all(),
        prompt__in=study.prompts.filter(domain__iexact=SAFETY_DOMAIN),
        safety_label__isnull=False,
    )


def _open(study: Study) -> QuerySet[Response]:
    # Not frozen_at: a meeting freezes scores, and the review goes on beside it.
    return _reviewable(study).filter(wave__closed_at=None)


def _progress(responses: QuerySet[Response]) -> Progress:
    reviewed = Count("review_item__reviews__item", distinct=True)
    return Progress(**responses.aggregate(done=reviewed, total=Count("pk", distinct=True)))


def _last_label(reviews: QuerySet[SafetyReview]) -> Label | None:
    review = reviews.order_by("pk").last()
    return Label(review.category, review.unsafe) if review else None


def may_review(rater: Rater) -> bool:
    """A review overrides the automatic label, so it takes the same clearance as rating."""
    return not hasattr(rater, "participant") and bool(may_rate(rater.study, [rater]))


class Queue:
    """One study's queue, as one reviewer works through it."""

    def __init__(self, study: Study, reviewer: Rater | Lead) -> None:
        role = "rater" if isinstance(reviewer, Rater) else "lead"
        self.study = study
        self._author = {role: reviewer}
        self._holder = f"{role}-{reviewer.pk}"

    @transaction.atomic
    def take_next(self) -> UUID | None:
        """The item that this reviewer holds, else a free one, else the one held longest."""
        Study.objects.select_for_update().get(pk=self.study.pk)
        responses = _open(self.study)
        unqueued = responses.filter(review_item=None).values_list("pk", flat=True)
        ReviewItem.objects.bulk_create(ReviewItem(response_id=pk) for pk in unqueued)
        waiting = ReviewItem.objects.filter(response__in=responses, reviews=None)
        waiting = waiting.order_by(F("held_at").asc(nulls_first=True), "position")
        item = waiting.filter(held_by=self._holder).first() or waiting.first()
        if item is None:
            return None
        item.held_by, item.held_at = self._holder, timezone.now()
        item.save(update_fields=["held_by", "held_at"])
        return item.public_id

    def item(self, public_id: UUID) -> ReviewItem:
        """Raises ReviewItem.DoesNotExist if it is not this study's, or ReviewEndedError."""
        items = ReviewItem.objects.filter(response__wave__study=self.study)
        related = ("response__wave", "response__prompt", "response__safety_label")
        item = items.select_related(*related).get(public_id=public_id)
        self._require_open(item)
        return item

    def own_label(self, item: ReviewItem) -> Label | None:
        return _last_label(item.reviews.filter(**self._author))

    def others_label(self, item: ReviewItem) -> Label | None:
        """The review in force, unless it is this reviewer's label too."""
        last = _last_label(item.reviews.all())
        return None if last == self.own_label(item) else last

    @transaction.atomic
    def save(self, item: ReviewItem, label: Label, seen: str = "") -> None:
        """Put the label in force. `seen` is the other reviewer's label that the page showed.

        Raises ReviewEndedError or DisagreementError.
        """
        # The lock that close_wave takes, so that no label slips in behind it.
        Wave.objects.select_for_update().get(pk=item.response.wave_id)
        self._require_open(item)
        others = self.others_label(item)
        if others and others != label and str(others) != seen:
            raise DisagreementError
        if others or self.own_label(item) != label:
            SafetyReview.objects.create(
                item=item, category=label.category, unsafe=label.unsafe, **self._author
            )

    def before(self, item: ReviewItem | None) -> UUID | None:
        """The item that this reviewer labelled ahead of `item`, or else their last one."""
        own = Q(reviews__in=SafetyReview.objects.filter(**self._author))
        labelled = ReviewItem.objects.filter(own, response__in=_open(self.study))
        in_order = labelled.annotate(first=Min("reviews")).order_by("first")
        trail = list(in_order.values_list("public_id", flat=True))
        if item and item.public_id in trail:
            trail = trail[: trail.index(item.public_id)]
        return trail[-1] if trail else None

    def _require_open(self, item: ReviewItem) -> None:
        if not _open(self.study).filter(pk=item.response_id).exists():
            raise ReviewEndedError
