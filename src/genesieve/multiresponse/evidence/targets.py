"""Single responses, or single combinations of them, that genes are correlated with: the common and narrow tests."""

from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.multiresponse import constants
from genesieve.multiresponse.cached import cached
from genesieve.multiresponse.evidence.coverage import Coverage
from genesieve.multiresponse.evidence.saddlepoint import ShuffledTails
from genesieve.multiresponse.evidence.tails import correlation_evidence
from genesieve.multiresponse.standardise import inverse_root
from genesieve.resampling import batches

_NOTHING_LEFT = 1e-10  # of a standardised response's variance
_TILE_VALUES = 1 << 17  # targets x genes that stay in the cache
_LEAST_WIDTH = 256  # narrower tiles have rows too short for quick loops


@dataclass(frozen=True)
class Correlations:
    """Of some pairs, with a value for each."""

    gene: Ints
    target: Ints
    r: Floats  # equation 8; 0 where the target's rows show too little of the gene
    shown: Floats  # the share of the gene's sum of squares in the target's rows; infinite where that is too little
    variance: Floats  # the square of equation 8's divisor

    def take(self, pairs: Ints) -> "Correlations":
        return Correlations(*(values[pairs] for values in vars(self).values()))


@dataclass(frozen=True)
class Targets:
    """Genes are given as rows x genes, of length 1 and in float32."""

    values: Floats  # rows x targets, on the scale of standardised responses, with 0 at gaps
    coverage: Coverage
    fitted: int  # the columns that were projected out

    @cached
    def dimensions(self) -> Floats:
        return np.maximum(self.coverage.sizes - self.fitted, 2.0)

    @cached
    def lengths(self) -> Floats:
        sums = squares(self.values)
        sizes = self.coverage.sizes
        return np.sqrt(sums * ((sums > _NOTHING_LEFT * sizes) & (sizes - self.fitted >= 2)))

    def best(self, genes: Floats, strengths: Floats | None = None) -> Correlations:
        """Each gene with the target that gives the largest z^2 = r^2 x dimensions.

        Every z^2 is written to `strengths` (targets x genes), if that is given.
        """
        count = genes.shape[1]
        found = self._blank(np.arange(count), np.zeros(count, np.intp))
        for tile in self.tiles(count):
            sums = self._sums(genes[:, tile])
            if self.coverage.targets > 1 or strengths is not None:
                squared = np.square(sums[0])
                if sums[2] is not None:
                    squared /= sums[2]
                found.target[tile] = _first_largest(squared)
                if strengths is not None:
                    strengths[:, tile] = squared
            self._fill(found, tile, tile, sums)
        return found

    def correlations(self, genes: Floats, gene: Ints, target: Ints) -> Correlations:
        """Of the pairs (`gene[i]`, `target[i]`), which are sorted by gene."""
        found = self._blank(gene, target)
        for tile in self.tiles(genes.shape[1]):
            self._fill(found, slice(*np.searchsorted(gene, [tile.start, tile.stop])), tile, self._sums(genes[:, tile]))
        return found

    def evidence(self, r: Floats, target: Ints) -> Floats:
        """For some pairs, by the t test."""
        return correlation_evidence(r, self.dimensions[0 if self.coverage.present is None else target])

    def guarded(self, genes: Floats, found: Correlations) -> Floats:
        """Equation 9: for each pair, the correlation that Gaussian values reach as seldom as shuffles reach its r."""
        z = found.r * np.sqrt(self.coverage.sizes[found.target])
        far = np.flatnonzero(np.abs(z) > constants.PLAIN_Z)
        r = found.r.astype(float)
        if len(far):
            r[far] *= self._tails.ratios(genes, found.gene[far], found.target[far], z[far], found.shown[far])
        return r

    def tiles(self, genes: int) -> list[slice]:
        """Slices over so many genes, whose products with all targets fit in the cache."""
        return batches(genes, max(_TILE_VALUES // self.coverage.targets, _LEAST_WIDTH))

    def _sums(self, genes: Floats) -> tuple[Floats, Floats | None, Floats | None]:
        """Targets x genes: u's sqrt(dimensions), `shown` and `variance`. None stands for 1 throughout."""
        products = self._scaled.T @ genes
        if self.coverage.present is None and not self.coverage.is_stratified:
            return products, None, None
        squared = np.square(genes)
        shown = None if self.coverage.present is None else self.coverage.shown(squared)
        if not self.coverage.is_stratified:
            return products, shown, shown
        variances = self._stratum_variances.T @ squared
        return products, shown, np.maximum(variances, 1 if shown is None else shown, out=variances)

    def _blank(self, gene: Ints, target: Ints) -> Correlations:
        return Correlations(gene, target, *np.ones((3, len(gene)), np.float32))

    def _fill(
        self, found: Correlations, pairs: slice, tile: slice, sums: tuple[Floats, Floats | None, Floats | None]
    ) -> None:
        """Equation 8 for the `pairs` of `found`, whose genes lie in the `tile` that the `sums` cover."""
        products, shown, variances = sums
        target = found.target[pairs]
        cells = target * products.shape[1] + found.gene[pairs] - tile.start
        if shown is not None:
            found.shown[pairs] = shown.take(cells)
        if variances is not None:
            found.variance[pairs] = variances.take(cells)
        found.r[pairs] = products.take(cells) / np.sqrt(found.variance[pairs] * self.dimensions[target])

    @cached
    def _unit(self) -> Floats:
        return np.multiply(self.values, inverse_root(self.lengths**2), dtype=np.float32)

    @cached
    def _scaled(self) -> Floats:
        return self._unit * np.sqrt(self.dimensions, dtype=np.float32)

    @cached
    def _stratum_variances(self) -> Floats:
        return self.coverage.stratum_variances(self._unit)

    @cached
    def _tails(self) -> ShuffledTails:
        return ShuffledTails(self._unit, self.coverage.present)


def _first_largest(values: Floats) -> Ints:
    """`argmax(axis=0)`, without the transposed copy that NumPy makes for it."""
    rows, columns = np.divmod(np.flatnonzero(values == values.max(axis=0))[::-1], values.shape[1])
    first = np.zeros(values.shape[1], np.intp)
    first[columns] = rows
    return first


def specific_parts(responses: Floats, present: Bools | None) -> tuple[Floats, Floats]:
    """Equation 7: each response (a column, 0 at gaps) less its fit on the mean of the others, and that slope."""
    count = responses.shape[1]
    if count < constants.LEAST_FOR_GENERAL:
        return responses, np.zeros(count)
    others = responses.sum(axis=1, keepdims=True) - responses
    if present is not None:
        others *= present / np.maximum(present.sum(axis=1, keepdims=True) - 1, 1).astype(others.dtype)
    else:
        others /= count - 1
    # Only a response that moves with the others has a general part: shares of a total would cancel each other.
    loadings = np.maximum(np.einsum("ij,ij->j", others, responses), 0) * inverse_root(squares(others)) ** 2
    others *= -loadings
    others += responses
    return others, loadings
