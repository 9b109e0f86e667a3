"""What the canary would ask and cost, found without calling or storing anything."""

from evaluation.canary import probes
from evaluation.canary.answers import answers_of, have_probabilities
from evaluation.canary.asking import (
    first_repeats,
    latest_run,
    probe_request,
    probed_models,
    setup_of,
)
from evaluation.common.text import aligned, counted, listed
from evaluation.design.application_specs import ApplicationSpec
from evaluation.design.model_specs import ModelSpec
from evaluation.models import Study
from evaluation.running.costs import UNIT, Tokens, cost_of, likely_input, money

_RUNS = {"A run": 1, "A year, daily": 365, "A year, hourly": 365 * 24}


def estimate_text(study: Study) -> str:
    specs = probed_models(study)
    repeats = [_repeats(study, spec) for spec in specs]
    calls = [each * len(probes.PROBES) for each in repeats]
    costs = {
        spec.name: cost_of(spec, Tokens(each * _tokens_once(spec), count))
        for spec, each, count in zip(specs, repeats, calls, strict=True)
    }
    unpriced = [name for name, cost in costs.items() if cost is None]
    total = sum(cost or 0 for cost in costs.values())
    rows = [
        ("Model", "Calls", *_RUNS),
        *map(_row, costs, calls, costs.values()),
        _row("Total", sum(calls), None if unpriced else total),
    ]
    lines = [
        f"A run would make {counted(sum(calls), 'call')}. Nothing was called or stored.",
        *("", *aligned(rows), ""),
        "Tokens are estimates: four bytes to a token. A service that turns out to give no "
        f"probabilities takes {probes.TOKEN_REPEATS * len(probes.PROBES)} calls a run.",
    ]
    if unpriced:
        lines.append(
            f"For a cost, give {listed(unpriced)} an input_price and an output_price per million "
            "tokens in the study file, and run load_study."
        )
    if (cap := study.design.spending.cap_per_wave) is not None:
        days = counted(study.design.schedule.cadence_days, "day")
        lines.append(f"The spending cap allows the canary {money(round(cap * UNIT))} in {days}.")
    return "\n".join(lines)


def _tokens_once(spec: ModelSpec) -> int:
    requests = map(probe_request, range(len(probes.PROBES)))
    return sum(likely_input(request.with_system(spec.system)) for request in requests)


def _repeats(study: Study, spec: ModelSpec) -> int:
    last = latest_run(study, spec.name)
    answers = answers_of(last) if last and last.setup == setup_of(spec) else []
    declined = isinstance(spec, ApplicationSpec) or "logprobs" in getattr(spec, "omit", ())
    tokens_only = not have_probabilities(answers) if answers else declined
    return probes.TOKEN_REPEATS if tokens_only else first_repeats(spec)


def _row(name: str, calls: int, cost: int | None) -> tuple[str, ...]:
    costs = ("no price" if cost is None else money(cost * runs) for runs in _RUNS.values())
    return name, f"{calls:,}", *costs
