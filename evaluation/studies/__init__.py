"""A study over its life: its file and bank, loading, changes and the frozen plan."""

from evaluation.studies.finding import find_study

__all__ = ["find_study"]
