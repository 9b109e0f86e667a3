"""Names that release 0.1.0 offered here."""

from evaluation.common.progress import Progress

__all__ = ["Progress"]
