"""What else waits for a rater, beside the queue of tasks."""

from collections.abc import Callable
from dataclasses import dataclass

from django.urls import reverse
from django.utils.module_loading import import_string

from ratings.models import Rater


@dataclass(frozen=True)
class Notice:
    """A sentence for the rater, and the page that it leads to."""

    text: str
    url: str


# Dotted paths of functions that take a Rater and return a Notice or None, most urgent first.
# They are paths so that their modules can import Notice. Their texts must name no model or week.
SOURCES: tuple[str, ...] = (
    "ratings.meetings.state.notice",
    "ratings.calibration.feedback.calibration_notice",
    "ratings.pairs.notices.pairs_notice",
    "ratings.review.notice.review_notice",
)


def notices_for(rater: Rater) -> list[Notice]:
    """Asks every source, so it is kept out of the reply to a rating while tasks are left."""
    if participant := getattr(rater, "participant", None):  # has no meeting, review or panel
        if participant.state in participant.AT_WORK:
            return []
        return [Notice("Go on to the last page.", reverse("ratings:participation"))]
    sources: list[Callable[[Rater], Notice | None]] = [import_string(path) for path in SOURCES]
    return [notice for source in sources if (notice := source(rater))]
