"""Reading a study from the database into data frames. The statistics see nothing else of it."""

import evaluation.common.setup  # noqa: F401  (scripts import these modules first)
from analysis.frames.ratings import read_ratings

__all__ = ["read_ratings"]
