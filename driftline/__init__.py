"""Tells whether a language model changed, when, and with what evidence.

See docs/scripts/python.md.
"""

from driftline.api import (
    analyze,
    compare,
    find_study,
    load_study,
    read_judgments,
    read_measures,
    read_ratings,
    read_responses,
    read_scores,
    run_wave,
)
from evaluation.common.errors import UserError

__all__ = [
    "UserError",
    "analyze",
    "compare",
    "find_study",
    "load_study",
    "read_judgments",
    "read_measures",
    "read_ratings",
    "read_responses",
    "read_scores",
    "run_wave",
]
