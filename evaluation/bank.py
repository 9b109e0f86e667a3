"""Names that release 0.1.0 offered here."""

from evaluation.studies.bank import PromptRow

__all__ = ["PromptRow"]
