"""Expression programmes: the patterns over the samples that many genes share."""

from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Floats, squares
from genesieve.linalg import spectrum
from genesieve.multiresponse import constants
from genesieve.multiresponse.standardise import inverse_root


@dataclass(frozen=True)
class Programmes:
    directions: Floats  # orthonormal columns, rows x programmes
    shares: Floats  # of each, that is taken out of a gene

    @classmethod
    def of(cls, genes: Floats, dimensions: int) -> "Programmes":
        """Equation 12, from rows x genes of length 1 that lie in a space of so many `dimensions`."""
        vectors, values = spectrum(genes, constants.MOST_PROGRAMMES)
        smaller, larger = sorted((dimensions, genes.shape[1]))
        sizes = values * smaller / max(squares(genes).sum(), 1e-30)
        # Independent genes give no size above this edge (Marchenko and Pastur 1967), and are left as they are.
        kept = np.flatnonzero(sizes > (1 + np.sqrt(smaller / larger)) ** 2)
        share = constants.PROGRAMME_SHARE
        return cls(vectors[kept].T, 1 - 1 / (1 - share + share * sizes[kept]))

    def own_parts(self, genes: Floats) -> Floats:
        """Rows x genes, at length 1: each gene with its share in the programmes scaled down."""
        if not self.shares.any():
            return genes
        own = (self.directions * self.shares) @ (self.directions.T @ genes)
        np.subtract(genes, own, out=own)
        own *= inverse_root(squares(own))
        return own
