"""The canary's error rates, on simulated services: python -m benchmarks.canary

The sizes come from SmolLM2-135M-Instruct, as the root mean square change in the log probabilities
of its 20 likeliest first tokens: another batch in bfloat16 0.076, weights rounded to 8 bits 0.08,
two words added to the system prompt 0.94. The daily wobble and the second back end are assumptions.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.stats.automatic.runs import PROBABILITIES, TOKENS, Memory, Scale, Watch
from analysis.stats.automatic.totals import confirmed_changes
from benchmarks.report import Row, print_rows
from evaluation.canary import probes

SMALL, LARGE = 0.08, 0.94
SHAPE = (len(probes.PROBES), 40)  # probes and tokens
YEAR, FIRST_WATCHED = 365, 7


@dataclass(frozen=True)
class Service:
    noise: float = 0.0  # anew on each call
    wobble: float = 0.0  # anew each day
    second_back_end: float = 0.0  # how far it is from the first; its share of calls varies by day


KINDS = {"steady": Service(), "noisy": Service(0.076), "restless": Service(0.076, 0.04, 0.15)}


def readings(
    service: Service, scale: Scale, seed: int, days: np.ndarray, change: np.ndarray
) -> np.ndarray:
    """One for each run, given its day and how far the model has changed by then."""
    random, day = np.random.default_rng(seed), days.astype(int)
    repeats = probes.TOKEN_REPEATS if scale is TOKENS else probes.PROBABILITY_REPEATS
    calls = (repeats, len(days), SHAPE[0])

    def normal(*shape: int) -> np.ndarray:
        return random.standard_normal(shape, np.float32)

    logits = 1.5 * normal(*SHAPE) + change.astype(np.float32)[:, None, None] * normal(*SHAPE)
    logits += service.wobble * normal(day[-1] + 1, *SHAPE)[day]
    on_second = random.random(calls) < random.uniform(0.2, 0.8, day[-1] + 1)[day, None]
    logits = logits + on_second[..., None] * (service.second_back_end * normal(*SHAPE))
    if service.noise:
        logits += service.noise * normal(*logits.shape)
    if scale is TOKENS:
        odds = np.exp(logits / probes.TEMPERATURE).cumsum(-1)
        drawn = (odds < random.random((*calls, 1), np.float32) * odds[..., -1:]).sum(-1)
        return np.sqrt((drawn[..., None] == np.arange(SHAPE[1])).mean(0) / 2)
    logprobs = logits - np.log(np.exp(logits).sum(-1, keepdims=True))
    least_listed = np.sort(logprobs)[..., -probes.TOP_LOGPROBS, None]
    return np.maximum(logprobs, least_listed).mean(0)


def statuses(
    service: Service, scale: Scale, seed: int, runs: int, change: float = 0, a_day: int = 1
) -> list[str]:
    """A change comes in the first run after the learning, when the least is known."""
    days = (np.arange(runs) + 0.5) / a_day
    read = readings(service, scale, seed, days, change * (np.arange(runs) >= FIRST_WATCHED))
    watch, memory, found = Watch(dict(enumerate(read)), dict(enumerate(days)), scale), Memory(), []
    for run in range(runs):
        look = watch.look(run, memory)
        memory = look.memory
        found.append(str(look.status))
    return found


def _false_alarms(name: str, service: Service, scale: Scale, count: int, a_day: int = 1) -> Row:
    years = [statuses(service, scale, seed, YEAR, a_day=a_day) for seed in range(count)]
    false = np.mean(["changed" in year for year in years])
    doubts = np.mean(np.isin(years, ["suspect", "unstable"]))
    result = f"{false:.1%}; {doubts:.1%} of runs in doubt"
    return Row(f"{name}: any false alarm in {YEAR} runs", result, "at most 5%", bool(false <= 0.05))


def _caught(name: str, service: Service, scale: Scale, count: int, change: float) -> Row:
    runs = FIRST_WATCHED + 3
    caught = np.mean(["changed" in statuses(service, scale, n, runs, change) for n in range(count)])
    measure = f"{name}: a change of {change} caught within 3 runs"
    if change == SMALL and service.wobble:
        return Row(measure, f"{caught:.1%}")
    least = 0.8 if scale is TOKENS else 0.95
    return Row(measure, f"{caught:.1%}", f"at least {least:.0%}", bool(caught >= least))


def rows(count: int) -> Iterator[Row]:
    for reads, scale in (("probabilities", PROBABILITIES), ("tokens only", TOKENS)):
        for kind, service in KINDS.items():
            yield _false_alarms(f"{kind}, {reads}", service, scale, count)
            for change in (LARGE,) if scale is TOKENS else (LARGE, SMALL):
                yield _caught(f"{kind}, {reads}", service, scale, count, change)
        yield _false_alarms(f"restless, {reads}, hourly", KINDS["restless"], scale, count, 24)
    totals = np.random.default_rng(0).normal(size=(count, 52))
    false = sum(bool(confirmed_changes(list(each), 0.05, 52)) for each in totals) / count
    yield Row("run totals: any false alarm in 52 runs", f"{false:.1%}", "at most 5%", false <= 0.05)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--services", type=int, default=200, help="simulated for each row")
    print_rows("The canary", rows(parser.parse_args().services))
