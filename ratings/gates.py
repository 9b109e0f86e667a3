"""Names that release 0.1.0 offered here."""

from ratings.closing.gates import CHECKS

__all__ = ["CHECKS"]
