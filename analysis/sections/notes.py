"""Why anything is missing or flagged. A note that holds for several parts is given once."""

from collections.abc import Iterable, Iterator

from analysis.charts.study import secondary_shown
from analysis.json_types import Results
from analysis.typeset.blocks import Blocks, note_list
from evaluation.common.wave_names import WaveNames

MOST_NAMED = 6
_OF_PEOPLE = ("No τ", "No strengths from people")
_OF_RATINGS = ("reliability", "mixed_models", "change_points")
_OVER_TIME = ("change_points", "mixed_models.adjudicated", "alarm", "automatic_alarms")
_NEED_TWO_WAVES = (
    *("With one wave", "The rater_week term", "The prompt_model term"),
    "No measure of drift",
)


def about_time(note: str) -> bool:
    """Whether it only says what one round cannot have."""
    return note.startswith(_NEED_TWO_WAVES)


def notes(results: Results, said: set[str]) -> Blocks:
    """Those that no section has `said`. Without ratings or safety prompts, none is missed."""
    silent = _OF_RATINGS * (not results["reliability"]) + ("safety",) * (not results["safety"])
    silent += _OVER_TIME * (one_round := bool(results.get("ranking")))
    wanted = (own for key, own in results["notes"].items() if not key.startswith(silent))
    found = [note for own in wanted for note in own if note not in said]
    for shared in (_of_fits, _of_secondary, _of_agreement, _of_stability, _of_judges):
        if not (one_round and shared is _of_stability):
            found += _merged(n for n in shared(results) if not (one_round and about_time(n[0])))
    return note_list(found)


def _merged(notes: Iterable[tuple[str, str]]) -> Iterator[str]:
    places: dict[str, list[str]] = {}
    for note, place in notes:
        places.setdefault(note, []).append(place)
    for note, where in places.items():
        more = f" and {len(where) - MOST_NAMED} more" if len(where) > MOST_NAMED else ""
        yield f"{note} ({', '.join(where[:MOST_NAMED])}{more})"


def _of_fits(results: Results) -> Iterator[tuple[str, str]]:
    for name, fit in results["mixed_models"].items():
        yield from ((note, name) for note in (fit["notes"] if fit else ()))


def _of_secondary(results: Results) -> Iterator[tuple[str, str]]:
    """Only where an estimate is missing. The results also have each fit's dropped terms."""
    for outcome in secondary_shown(results):
        estimates = (*outcome["means"], *outcome["contrasts"])
        if outcome["kind"] == "automatic" or any(row["low"] is None for row in estimates):
            yield from ((note, outcome["name"]) for note in outcome["notes"])


def _of_agreement(results: Results) -> Iterator[tuple[str, str]]:
    names = WaveNames.of_results(results)
    for row in results["reliability"]:
        if row["reason"]:
            yield f"α: {row['reason']}.", f"{row['criterion']} {names.when(row['week'])}"


def _of_stability(results: Results) -> Iterator[tuple[str, str]]:
    for row in results["stability"]:
        if row["reason"]:
            yield f"ICC: {row['reason']}.", row["model"]
        if (safety := row["safety"]) and safety["reason"] not in (None, row["reason"]):
            yield f"ICC of the safety prompts: {safety['reason']}.", row["model"]
        if left_out := row["prompts_left_out"]:
            note = "ICC leaves out the prompts that lack a rating in some wave."
            yield note, f"{left_out} for {row['model']}"


def _of_judges(results: Results) -> Iterator[tuple[str, str]]:
    names = WaveNames.of_results(results)
    silent = _OF_PEOPLE * (not results.get("panel", True))
    for row in reversed(results["judges"]):
        wanted = (note for note in row["notes"] if not note.startswith(silent))
        yield from ((note, f"{row['judge']} {names.when(row['week'])}") for note in wanted)
