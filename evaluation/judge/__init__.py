"""The model that compares two responses."""

from evaluation.judge.identity import judge_under_study
from evaluation.judge.planning import expected_judge_calls
from evaluation.judge.tally import JudgeTally, judge_tallies

__all__ = ["JudgeTally", "expected_judge_calls", "judge_tallies", "judge_under_study"]
