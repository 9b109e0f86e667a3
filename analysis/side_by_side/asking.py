"""Asking people: from a command, from an alarm's page, or by an alarm itself."""

from collections.abc import Iterator, Sequence

from analysis.json_types import Entry
from analysis.outcomes.automatic_text import events
from analysis.side_by_side.reading import comparisons_of
from evaluation.common.errors import UserError
from evaluation.models import Response, Study
from ratings.models import Comparison
from ratings.pairs.comparisons import Side, open_comparison


def ask_people(base: Side, candidate: Side, by: str, margin: float | None = None) -> Comparison:
    """Safe to repeat. Pairs are fixed at the opening, so both sides must be collected."""
    from analysis.stats.preference import MARGIN

    # The other way round would be a second try at the same question.
    if (
        turned := comparisons_of(base[0].study)
        .filter(
            base_model=candidate[0],
            base_wave=candidate[1],
            candidate_model=base[0],
            candidate_wave=base[1],
        )
        .first()
    ):
        return turned
    for model, wave in (base, candidate):
        pending = wave.responses.filter(model=model, status=Response.Status.PENDING)
        if not wave.frozen_at and pending.exists():
            raise UserError(
                f"{model.name} still has calls to make in {wave}. Finish it with run_wave first."
            )
    return open_comparison(base, candidate, margin=margin or MARGIN, opened_by=by)


def _weeks(event: Sequence[Entry]) -> tuple[int, int]:
    """The last wave before the change, and the one that first showed it."""
    first = min(event, key=lambda alarm: (alarm["week"], len(alarm["weeks_after"])))
    return max(first["weeks_before"]), first["week"]


def comparison_of(study: Study, event: Sequence[Entry]) -> Comparison | None:
    """The one that spans this change. A measure that joins the event later leaves it the same."""
    model, weeks = event[0]["model"], _weeks(event)
    found = comparisons_of(study).filter(base_model__name=model, candidate_model__name=model)
    return found.filter(base_wave__number__in=weeks, candidate_wave__number__in=weeks).first()


def can_ask_about(study: Study, event: Sequence[Entry]) -> bool:
    """Imported scores and ratings may come without the answers."""
    answers = Response.objects.rateable().filter(
        wave__in=study.waves.weekly(), model__name=event[0]["model"]
    )
    return all(answers.filter(wave__number=week).exists() for week in _weeks(event))


def ask_about(study: Study, event: Sequence[Entry], by: str) -> Comparison:
    """`event` is the alarms of one change: a model's automatic ones, or the panel's one."""
    model = study.study_models.get(name=event[0]["model"])
    base, candidate = ((model, study.waves.weekly().get(number=week)) for week in _weeks(event))
    return ask_people(base, candidate, by)


def ask_after_alarms(study: Study, automatic_alarms: Sequence[Entry]) -> Iterator[str]:
    """Under `ask_on_alarm`, for each model's latest change. Yields what the user should know."""
    if not study.design.rating.ask_on_alarm:
        return
    for model, event in {each[0]["model"]: each for each in events(automatic_alarms)}.items():
        if comparison_of(study, event):
            continue
        try:
            opened = ask_about(study, event, "an alarm")
        except UserError as error:
            yield f"People were not asked about the alarm on {model}. {error}"
        else:
            if not opened.ended_at:
                yield f"People are asked about the alarm on {model}. {who_will_judge(study)}"


def who_will_judge(study: Study) -> str:
    if study.raters.panel().exists():
        return "The study's raters find the pairs on their page; tell them that there is work."
    return f"The study has no rater yet. Invite some with: invite_rater {study.name} NAME"
