"""Signals in a few plain words."""

from collections.abc import Iterator, Mapping, Sequence

from evaluation.common.wave_names import WaveNames
from evaluation.signals.measures import Signals

_VALUES_SHOWN = 3


def signal_lines(signals: Sequence[Signals], names: WaveNames) -> list[str]:
    """A line of measures for each model, then the warnings."""
    lines = [f"{each.model}: {'; '.join(_measures(each, names))}" for each in signals]
    return lines + signal_warnings(signals)


def signal_warnings(signals: Sequence[Signals]) -> list[str]:
    """What the services themselves have said: a changed identity, or a shutdown."""
    lines = []
    for each in signals:
        for change in each.changes:
            since = f"from {_shares(change.before)} to" if change.before else "within the wave:"
            lines.append(f"{each.model}: the {change.what} changed {since} {_shares(change.after)}")
        if each.shutdown_date:
            lines.append(f"{each.model}: the service announces its end on {each.shutdown_date}")
    return lines


def _measures(signals: Signals, names: WaveNames) -> Iterator[str]:
    if zero := signals.temperature_zero:
        assumed = " (assumed)" if zero.temperature_assumed else ""
        yield (
            f"{zero.different:,} of {zero.compared:,} answers at temperature 0{assumed} "
            f"differ from {names.one(zero.against_week)}"
        )
    yield f"mean length {signals.mean_characters:,.0f} characters"
    if signals.truncated is not None:
        yield f"{signals.truncated:,} cut off"
    if signals.median_latency_seconds is not None:
        yield f"median latency {signals.median_latency_seconds:,.2f} s"


def _shares(calls: Mapping[str, int]) -> str:
    total = sum(calls.values())
    names = [
        " ".join(name[:120].split()) + (f" ({count} of {total})" if len(calls) > 1 else "")
        for name, count in calls.items()
    ]
    more = f" and {len(names) - _VALUES_SHOWN} more" if len(names) > _VALUES_SHOWN else ""
    return ", ".join(names[:_VALUES_SHOWN]) + more
