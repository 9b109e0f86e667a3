"""The checks that a wave must pass to close. A new one is a function in CHECKS."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.conf import settings

from evaluation.common.text import counted
from evaluation.models import Study, Wave
from evaluation.studies.advice import Advice, Step, by_command, terminal_only
from ratings.agreement.alpha import ALL_EQUAL, FEWEST_SHARED, alpha_text, is_below, too_few_shared
from ratings.agreement.divergence import Adjudication, adjudication
from ratings.agreement.wave_scores import wave_scores
from ratings.assignment.panel import needs_ratings
from ratings.calibration.status import calibration_status
from ratings.closing.wave_facts import WaveFacts
from ratings.models import Meeting, Waiver
from ratings.review.items import wave_progress


@dataclass(frozen=True)
class Finding:
    """With a `check`, it blocks closing until it is cured or waived. Without, it is a note."""

    text: str
    way_on: str = ""
    check: str | None = None

    @property
    def listed(self) -> Advice:
        """As an item of a refusal."""
        return Advice(f"- {self.text}\n  ", self.way_on, "\n")


def findings(facts: WaveFacts) -> list[Finding]:
    """All that the checks find, in the order in which a lead should deal with it."""
    checks = CHECKS if needs_ratings(facts.wave) else (_missing_responses,)
    return [finding for check in checks for finding in check(facts)]


def _missing_responses(facts: WaveFacts) -> Iterator[Finding]:
    responses = facts.responses
    if responses.missing:
        yield Finding(
            f"Missing: {counted(responses.missing, 'response')} ({responses.failed:,} failed, "
            f"{responses.pending:,} not collected). A missing response gets no score."
        )


def _seats(facts: WaveFacts) -> Iterator[Finding]:
    wave, seats = facts.wave, facts.seats
    if not Meeting.objects.filter(wave=wave).exists():
        yield from _unrated_seats(facts)
    elif unrated := seats.waiting + seats.vacant:
        # open_meeting has applied this check, and nobody can rate any more.
        yield Finding(f"The meeting froze the ratings with {counted(unrated, 'task')} unrated.")
    if seats.declined:
        yield Finding(f"Raters answered “cannot rate” on {counted(seats.declined, 'task')}.")


def _unrated_seats(facts: WaveFacts) -> Iterator[Finding]:
    study, seats = facts.wave.study, facts.seats
    if seats.vacant and facts.wave.rating_opened_at is None:
        yield Finding(
            "Rating has not opened.",
            Advice("Finish the wave", by_command("run_wave", study), "."),
            Waiver.Check.UNRATED,
        )
    elif seats.vacant:
        rating = study.design.rating
        lean = f"{rating.lean_overlap * 100:g}% of the responses need"
        yield Finding(
            f"Nobody holds {counted(seats.vacant, 'seat')}: "
            f"{lean if rating.design == 'lean' else 'each response needs'} "
            f"{counted(rating.raters_per_response, 'rater')}.",
            _more_raters(study),
            Waiver.Check.UNRATED,
        )
    in_batches = sum(rater.waiting for rater in facts.raters if rater.recruited)
    if in_batches:
        pause = counted(study.design.recruiting.hold_minutes, "minute")
        yield Finding(
            f"Recruited raters have {counted(in_batches, 'task')} still to rate.",
            "Wait for the recruited raters. "
            f"The seats of anyone who pauses for {pause} return to the pool.",
            Waiver.Check.UNRATED,
        )
    if behind := [rater for rater in facts.raters if rater.waiting and not rater.recruited]:
        yield Finding(
            f"Still to rate: {counted(seats.waiting - in_batches, 'task')} "
            f"({', '.join(f'{rater.name} has {rater.waiting:,}' for rater in behind)}).",
            Advice(
                f"Ask {', '.join(rater.name for rater in behind)} to finish rating, or pass a "
                "dropout's tasks on",
                by_command("reassign", study, "NAME"),
                ".",
            ),
            Waiver.Check.UNRATED,
        )


def _more_raters(study: Study) -> str:
    if study.recruitments.exists():
        step = by_command("recruit", study, "--places", "N")
        return Advice("Wait for recruited raters, or offer more places", step, ".")
    invite = Advice("Invite a rater", by_command("invite_rater", study, "NAME"), ".")
    return calibration_status(study).next_step or invite


def _agreement(facts: WaveFacts) -> Iterator[Finding]:
    rating, alpha = facts.wave.study.design.rating, facts.agreement.alpha
    text = alpha_text(facts.agreement, rating.alpha_threshold)
    if few := _too_few_shared(facts):
        way_on = "Have a second rater score more of the responses."
        yield Finding(f"Agreement cannot be told: {few}.", way_on, Waiver.Check.ALPHA)
    elif facts.agreement.reason == ALL_EQUAL:
        yield Finding(f"{text}. That passes, since no rater disagreed with another.")
    elif alpha is None:
        yield Finding(f"{text}.", "Have two raters score the same responses.", Waiver.Check.ALPHA)
    elif is_below(alpha, rating.alpha_threshold):
        low = (
            f"Agreement on {rating.primary_criterion} is below {rating.alpha_threshold:g}: {text}."
        )
        yield _low_agreement(facts.wave, low)
    elif Meeting.objects.filter(wave=facts.wave).exists():
        yield Finding(_agreed_text(adjudication(facts.wave)))


def _too_few_shared(facts: WaveFacts) -> str:
    """Most waves have too many ratings for that, which saves reading those of the closed ones."""
    responses = facts.responses.collected + facts.responses.missing
    if facts.agreement.ratings > responses + FEWEST_SHARED * len(facts.raters):
        return ""
    return too_few_shared(wave_scores(facts.wave).own.response)


def _low_agreement(wave: Wave, text: str) -> Finding:
    progress = adjudication(wave)
    if progress.agreed == progress.divergent:
        return Finding(f"{text} {_agreed_text(progress)}")
    if wave.study.recruitments.exists() and not wave.study.raters.panel().exists():
        way_on = "Recruited raters hold no meeting. Make the rubric clearer for the next wave."
        return Finding(text, way_on, Waiver.Check.ALPHA)
    words = ", whose link you get with " if progress.meeting else ": "
    step = by_command("open_meeting", wave.study, "--week", wave.number, words=words)
    if progress.meeting is None:
        divergent = counted(progress.divergent, "divergent response")
        way_on = Advice(f"Hold a meeting on the {divergent}", step, ".")
        return Finding(text, way_on, Waiver.Check.ALPHA)
    way_on = Advice("Finish the meeting", step, ".")
    return Finding(f"{text} {_agreed_text(progress)}", way_on, Waiver.Check.ALPHA)


def _agreed_text(progress: Adjudication) -> str:
    divergent = counted(progress.divergent, "divergent response")
    return f"A meeting has agreed a score for {progress.agreed:,} of {divergent}."


def _safety_review(facts: WaveFacts) -> Iterator[Finding]:
    review = wave_progress(facts.wave)
    if review.left:
        yield Finding(
            f"The safety review has {review.left:,} of {counted(review.total, 'response')} left.",
            Advice(
                "Ask a rater to finish the safety review",
                terminal_only(f" at {settings.SITE_URL}/review/"),
                ", or do it yourself",
                Step("review", " from the study's page"),
                ".",
            ),
            Waiver.Check.SAFETY,
        )


CHECKS: tuple[Callable[[WaveFacts], Iterator[Finding]], ...] = (
    _missing_responses,
    _seats,
    _safety_review,
    _agreement,
)
