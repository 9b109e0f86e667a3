"""A dry run's estimate, as the terminal shows it."""

from evaluation.common.text import aligned, counted
from evaluation.running.costs import cost_of, money
from evaluation.waves.estimates import Estimate, ModelEstimate

_HEADER = ("Model", "Calls", "Tokens in", "Tokens out", "Cost", "At max_tokens")


def estimate_text(estimate: Estimate) -> str:
    calls = counted(sum(each.calls for each in estimate.models), "call")
    lines = [estimate.idle_reason] if estimate.idle_reason else []
    lines += [f"{estimate.title} would make {calls}. Nothing was called or stored.", ""]
    lines += aligned([_HEADER, *map(_row, estimate.models), _total(estimate)])
    return "\n".join([*lines, "", *_notes(estimate)])


def _row(model: ModelEstimate) -> tuple[str, ...]:
    costs = (cost_of(model.spec, tokens) for tokens in (model.likely, model.full))
    return (
        model.spec.name + " (judge)" * model.is_judge + " (grader)" * model.is_grader,
        *(f"{number:,}" for number in (model.calls, *model.likely)),
        *("no price" if cost is None else money(cost) for cost in costs),
    )


def _total(estimate: Estimate) -> tuple[str, ...]:
    columns = zip(*((each.calls, *each.likely) for each in estimate.models), strict=True)
    costs = (estimate.likely_cost, estimate.full_cost)
    return (
        "Total",
        *(f"{sum(column):,}" for column in columns),
        *("unknown" if estimate.unpriced else money(cost) for cost in costs),
    )


def _notes(estimate: Estimate) -> list[str]:
    notes = [
        "Tokens are estimates: four bytes to a token, and answers as long as the model's recent "
        "ones (max_tokens until it has any)."
    ]
    if extra := sum(each.extra_samples for each in estimate.models):
        notes.append(f"The calls include {counted(extra, 'extra sample')} for pass@k.")
    if estimate.unpriced:
        notes.append(
            f"For a cost, give {', '.join(estimate.unpriced)} an input_price and an output_price "
            "per million tokens in the study file, and run load_study."
        )
    if estimate.cap is not None:
        left = max(0, estimate.cap - estimate.spent)
        outlook = "The run should fit under it."
        if estimate.likely_cost > left:
            outlook = "It would probably stop the run."
        elif estimate.full_cost > left:
            outlook = "It could stop the run if answers are longer than usual."
        notes.append(
            f"The spending cap is {money(estimate.cap)}, with {money(left)} left. {outlook}"
        )
    return notes
