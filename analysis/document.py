"""Names that release 0.1.0 offered here."""

from analysis.outcomes.build import build_document

__all__ = ["build_document"]
