"""Telling a rater of the other kind of work: of pairs while they score, and the reverse."""

from django.urls import reverse

from ratings.models import Rater
from ratings.pairs.pool import available_to
from ratings.tasks.notices import Notice, notices_for
from ratings.tasks.queue import has_tasks


def pairs_notice(rater: Rater) -> Notice | None:
    if not available_to(rater).exists():
        return None
    return Notice("Pairs of answers wait for you to compare them.", reverse("ratings:pairs"))


def notices_beside_pairs(rater: Rater) -> list[Notice]:
    """Only those that lead to another page: the rest speak of the tasks on the rating page."""
    notices = [n for n in notices_for(rater) if n.url not in ("", reverse("ratings:pairs"))]
    if has_tasks(rater):
        notices.append(Notice("Responses wait for you to score them.", reverse("ratings:rate")))
    return notices
