"""With `raters_per_response = 0`, a wave closes by itself."""

from django.utils import timezone

from evaluation.models import Response, Study, Wave
from evaluation.waves.collecting import missing_responses
from ratings.assignment.panel import needs_ratings
from ratings.closing.close import close_wave


def close_collected_waves(study: Study) -> list[Wave]:
    """Close those that can get no more answers, and return them. Score them first."""
    unclosed = study.waves.weekly().filter(imported=False, closed_at=None)
    done = [wave for wave in unclosed if not needs_ratings(wave) and _is_over(wave)]
    return [wave for wave in done if close_wave(wave)]


def _is_over(wave: Wave) -> bool:
    if not missing_responses(wave).exists():
        return True
    if wave.window_ends_at and timezone.now() <= wave.window_ends_at:
        return False
    # A wave with no answer at all gets a fresh window, until another wave has taken its turn.
    answers = wave.responses.filter(status__in=(Response.Status.DONE, Response.Status.TEXTLESS))
    later = wave.study.waves.weekly().filter(imported=False, started_at__gt=wave.started_at)
    return answers.exists() or later.exists()
