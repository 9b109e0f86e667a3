"""Telling a rater that the safety review needs someone."""

from django.urls import reverse

from ratings.models import Rater
from ratings.review.items import may_review, open_progress
from ratings.tasks.notices import Notice
from ratings.tasks.queue import has_tasks


def review_notice(rater: Rater) -> Notice | None:
    # Not before their own rating: the review shows a label, and which responses are new.
    if has_tasks(rater):
        return None
    left = open_progress(rater.study).left
    if not left or not may_review(rater):
        return None
    labels = "label needs" if left == 1 else "labels need"
    return Notice(f"{left:,} safety {labels} a person’s review.", reverse("ratings:review"))
