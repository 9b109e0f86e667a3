"""A study's status in plain words, for the terminal."""

from collections.abc import Iterator

from evaluation.common.text import counted
from evaluation.common.wave_names import WaveNames
from evaluation.signals.wording import signal_lines, signal_warnings
from ratings.agreement.alpha import alpha_text
from ratings.closing.status import StudyStatus, WaveStatus
from ratings.closing.wave_facts import RaterProgress

STATES = {
    "collecting": "is being collected",
    "rating": "is being rated",
    "ready": "is ready to close",
    "blocked": "cannot close yet",
    "closed": "is closed",
}


def study_text(status: StudyStatus, names: WaveNames, *, closed_in_full: bool) -> str:
    lines = [f"{status.study}{' (simulated data)' if status.simulated else ''}"]
    if status.panel and status.calibration.state != "off":
        lines += ["", status.calibration.line]
    if not status.waves:
        lines += ["", "There is no wave yet."]
    for wave in status.waves:
        in_full = closed_in_full or wave.state != "closed"
        lines += ["", *_wave_lines(wave, names, status, in_full=in_full)]
    return "\n".join([*lines, "", f"Next: {status.next_step}"])


def state_text(wave: WaveStatus, panel: bool) -> str:
    return "was imported" if wave.imported and not panel else STATES[wave.state]


def _wave_lines(
    wave: WaveStatus, names: WaveNames, status: StudyStatus, *, in_full: bool
) -> Iterator[str]:
    responses, panel = wave.responses, status.panel
    yield f"{names.title(wave.week)} {state_text(wave, status.panel)}."
    hidden = wave.masked_responses if panel else 0
    masked = f", {hidden:,} with a name hidden" if hidden else ""
    yield f"  Responses  {responses.collected:,} collected, {responses.missing:,} missing{masked}"
    if panel:
        yield from _rating_lines(wave, status.alpha_threshold, in_full=in_full)
    found = wave.signals or []
    signals = signal_lines(found, names) if in_full else signal_warnings(found)
    yield from (f"  {'' if index else 'Signals':<11}{text}" for index, text in enumerate(signals))
    yield from (f"  Judge      {tally}" for tally in wave.judges)
    if wave.grades:
        yield f"  Grader     {wave.grades}"
    if panel:
        yield from (f"  Blocking   {text}" for text in wave.blockers)
    yield from (f"  Waived     {check}: {reason}" for check, reason in wave.waivers.items())
    yield from (f"  Note       {text}" for text in wave.notes)


def _rating_lines(wave: WaveStatus, threshold: float, *, in_full: bool) -> Iterator[str]:
    seats = wave.seats
    yield f"  Ratings    {seats.rated:,} given, {seats.waiting + seats.vacant:,} unrated"
    if in_full:
        yield from (f"             {text}" for text in _rater_texts(wave.raters))
    if (bridge := wave.bridge).items:
        yield (
            f"  Bridge     {counted(bridge.items, 'earlier response')}: {bridge.rated:,} of the "
            f"given ratings, {bridge.waiting:,} of the unrated"
        )
    agreement = alpha_text(wave.agreement, threshold)
    yield f"  Agreement  {agreement}, on {counted(wave.agreement.ratings, 'rating')}"


def _rater_texts(raters: list[RaterProgress]) -> Iterator[str]:
    """Recruited raters share one line, since there can be hundreds."""
    for rater in raters:
        if not rater.recruited:
            marks = ["simulated"] * rater.simulated + ["also a lead"] * rater.also_lead
            yield f"{rater.name} ({', '.join([rater.pseudonym, *marks])}): {_progress([rater])}"
    if recruited := [rater for rater in raters if rater.recruited]:
        yield f"{counted(len(recruited), 'recruited rater')}: {_progress(recruited)}"


def _progress(raters: list[RaterProgress]) -> str:
    rated, declined = sum(each.rated for each in raters), sum(each.declined for each in raters)
    held = rated + declined + sum(each.waiting for each in raters)
    return f"{rated:,} of {held:,}" + (f", cannot rate {declined:,}" if declined else "")
