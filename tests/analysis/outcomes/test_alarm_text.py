"""What a verdict says of the change that it could have missed."""

from analysis.outcomes.alarm_text import verdict_sentence
from evaluation.common.wave_names import WaveNames

QUIET = {
    "model": "C",
    "status": "no_change",
    "alarm_weeks": [],
    "weeks": [6, 7, 8, 9, 10],
    "rules_out": 0.203,
    "bridged": True,
}
BOUND = "If a lasting change between weeks 6 and 10 went unnoticed, it was at most 0.21 points."


def test_the_finding_comes_first_and_the_bound_is_rounded_up():
    assert verdict_sentence(QUIET, [], WaveNames()) == f"No change found in C. {BOUND}"


def test_after_an_alarm_the_bound_is_on_the_weeks_since():
    verdict = QUIET | {"status": "changed", "alarm_weeks": [6]}
    said = verdict_sentence(verdict, [{"sentence": "C dropped."}], WaveNames())
    assert said == f"C dropped. There has been no alarm since. {BOUND}"


def test_without_a_bridge_the_bound_is_qualified():
    said = verdict_sentence(QUIET | {"bridged": False}, [], WaveNames())
    assert said.endswith(f"{BOUND} A shift of the raters the other way could hide a larger one.")
