"""Names that release 0.1.0 offered here."""

from analysis.frames.scores import read_scores

__all__ = ["read_scores"]
