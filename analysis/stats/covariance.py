"""The covariance of a mixed model's fixed effects, in a form that grows in line with the weeks."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# A row of weights on the fixed effects for each combination of them.
Combinations: TypeAlias = NDArray[np.float64] | sparse.csr_array


@dataclass(frozen=True)
class Covariance:
    """The matrix `shared @ shared.T + own @ own.T`, which is never multiplied out.

    Attributes:
        shared: Each fixed effect's loadings on errors that any of them may have.
        own: Its loadings on errors that only the cells of its week have.
    """

    shared: NDArray[np.float64]
    own: sparse.csr_array

    def variances(self, combinations: Combinations) -> NDArray[np.float64]:
        """The variance of each combination."""
        shared, own = combinations @ self.shared, combinations @ self.own
        return np.asarray((shared * shared).sum(axis=1) + (own * own).sum(axis=1))

    def between(self, combinations: NDArray[np.float64]) -> NDArray[np.float64]:
        """The covariance matrix of the combinations."""
        shared, own = combinations @ self.shared, combinations @ self.own
        return np.asarray(shared @ shared.T + own @ own.T)
