"""Names that release 0.1.0 offered here."""

from evaluation.running.job import UNFINISHED, Job
from evaluation.running.runner import run_jobs

__all__ = ["UNFINISHED", "Job", "run_jobs"]
