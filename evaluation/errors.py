"""Names that release 0.1.0 offered here."""

from evaluation.common.errors import UserError

__all__ = ["UserError"]
