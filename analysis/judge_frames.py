"""Names that release 0.1.0 offered here."""

from analysis.frames.judgments import read_judgments

__all__ = ["read_judgments"]
