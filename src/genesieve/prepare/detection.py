"""The chance that a value is missing, given its gene's level: fitted to a table's own gaps.

For gene g in cell c, with mean m_gc over the values present, each sample is missing with chance

    q_gc = rho + (1 - rho) Phi(a_c - b m_gc + tau u_g),    u_g ~ N(0, 1)

rho is the rate of gaps at random, a_c the cell's sensitivity, and u_g how hard the gene is to detect. The gaps of a
cell cluster, as a beta-binomial with shapes q / theta and (1 - q) / theta. Besides, a gene may be off throughout a
cell: with chance pi, or with chance 1/2 if it is among the share kappa of genes that the design switches, such as a
bait's partners. So a gene that is off in several cells does not pass for one that is hard to detect.

A curve of dropout by level is also the basis of proDA (Ahlmann-Eltze and Anders 2019).
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import digamma, expit, gammaln, ndtr, ndtri, pdtrc

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.prepare.grouping import Grouping, group_sums

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NODES = np.linspace(-3.5, 3.5, 15)  # of u
_NODE_WEIGHTS = np.exp(-0.5 * _NODES**2) / np.exp(-0.5 * _NODES**2).sum()
_CLEAR_TREND = 4.0  # standard errors
_CLEAR_EXCESS = 0.005  # a p-value
_PRIOR_DF = 4
_LEVEL_STEPS = 12  # in a deviation of the genes' means
# Replicates of one lysate cluster by 0.2. Beyond that, clustering cannot be told from a change in the gene.
_CLUSTERING = (1e-3, 0.2)
_USUALLY_OFF = 0.01


@dataclass(frozen=True)
class Tally:
    """What some genes' values and gaps come to in each cell. A subject counts once in a cell."""

    size: Floats  # cells x 1
    seen: Floats  # cells x genes
    level: Floats  # cells x genes: the mean of the values; in an empty cell, the gene's mean
    mean: Floats  # genes
    residual: Floats  # genes: the sum of squares about the cells' means
    residual_df: Floats

    @classmethod
    def of(cls, logs: Floats, grouping: Grouping) -> "Tally":
        """`logs` are samples x genes, with NaN at gaps. Every gene has a value."""
        present = 1.0 - np.isnan(logs)
        filled = np.fmax(logs, 0) + np.fmin(logs, 0)  # 0 at gaps, and quicker than a mask
        members = grouping.members
        count = members @ present
        mean = filled.sum(axis=0) / count.sum(axis=0)
        level = np.where(count > 0, members @ filled / np.maximum(count, 1), mean)
        residual = squares((filled - level[grouping.cells]) * present)
        residual_df = np.maximum(count - 1, 0).sum(axis=0)
        if grouping.subjects is None:
            return cls(members.sum(axis=1, keepdims=True), count, level, mean, residual, residual_df)
        units = members[:, np.unique(grouping.units, return_index=True)[1]]
        seen = units @ (group_sums(present, grouping.units) > 0)
        return cls(units.sum(axis=1, keepdims=True), seen, level, mean, residual, residual_df)

    def noise(self, typical: float) -> Floats:
        """Each gene's deviation within cells, drawn towards the `typical` one."""
        return np.sqrt((self.residual + _PRIOR_DF * typical**2) / (self.residual_df + _PRIOR_DF))


@dataclass(frozen=True)
class Detection:
    sensitivity: Floats  # a, per cell
    slope: float  # b
    spread: float  # tau
    random: float  # rho
    off: float  # pi
    clustering: float | Floats  # theta
    switched: float  # kappa
    clustering_above: float = 0.0  # theta among gaps at random, far above the limit

    def chance_of_emptiness(self, tally: Tally) -> Floats:
        """Cells x genes: for an empty cell, the chance of that at its gene's level, given the other cells.

        It is the larger of two. One takes the gaps as independent. The other lets them cluster, and is multiplied by
        max(min(f, f_g), 0.01) / f_g, where f_g is the chance that the gene is off there, and f that of any gene. So it
        rises where few genes are truly off, and falls only for a gene whose other cells show it to be switched. That
        many genes are off is for the false-discovery rate to learn, and must not count twice.
        """
        chance = ndtr(self._probit(self.sensitivity[:, None], tally.level))
        chance = self.random + (1 - self.random) * chance
        local = replace(self, clustering=np.where(self._is_above(tally), self.clustering_above, self.clustering))
        log_empty = local._log_chance(chance, tally.size, tally.seen)  # where none was seen
        by_cell = np.stack([_with_off(log_empty, off * (tally.size > 1), tally.seen) for off in self._offs])
        others = by_cell.sum(axis=2, keepdims=True) - by_cell
        weights = np.exp(others - others.max(axis=(0, 1))) * self._priors[:, :, None, None]
        weights /= weights.sum(axis=(0, 1))
        off = np.tensordot(self._offs, weights.sum(axis=1), 1)
        weights = weights.sum(axis=0)
        independent = (weights * chance**tally.size).sum(axis=0)
        clustered = (weights * np.exp(log_empty)).sum(axis=0)
        usual = np.minimum(self._offs @ self._priors.sum(axis=1), off)
        return np.clip(clustered * np.maximum(usual, _USUALLY_OFF) / off, independent, 1)

    def with_clustering_above(self, tally: Tally) -> "Detection":
        """Near the limit, errors in a gene's level pass for clustering, so far above it theta is estimated apart.

        Cells of n with two gaps are (n - 1) (rho + theta) / (2 (1 - rho + (n - 2) theta)) as common as those with one.
        Empty cells, which may be real absences, play no part. One cell with two gaps is added.
        """
        counted = self._is_above(tally) & (tally.size > 2)
        gaps = tally.size - tally.seen
        pairs = np.sum(counted & (gaps == 1), axis=1, keepdims=True) * (tally.size - 1) / 2
        ratio = (np.sum(counted & (gaps == 2)) + 1) / max(pairs.sum(), 1)
        others = np.sum(pairs * (tally.size - 2)) / max(pairs.sum(), 1)
        theta = (ratio * (1 - self.random) - self.random) / max(1 - ratio * others, _CLUSTERING[0])
        return replace(self, clustering_above=float(np.clip(theta, _CLUSTERING[0], self.clustering)))

    def _is_above(self, tally: Tally) -> Bools:
        """Cells x genes: a gap there is more likely at random than from the level, even of a gene that hides."""
        return ndtr(self.sensitivity[:, None] - self.slope * tally.level + 2 * self.spread) < self.random

    def _probit(self, sensitivity: Floats, level: Floats) -> Floats:
        """With the nodes of u on a new first axis."""
        return np.add.outer(self.spread * _NODES, sensitivity - self.slope * level)

    def _log_chance(self, chance: Floats, size: Floats, seen: Floats) -> Floats:
        """Of one arrangement of `seen` values among `size`, under the beta-binomial."""
        lost, found = self._shapes(chance)
        both = 1 / self.clustering
        # betaln would be four times slower.
        by_count = gammaln(lost + size - seen) - gammaln(lost) + gammaln(found + seen) - gammaln(found)
        return by_count + gammaln(both) - gammaln(both + size)

    def _shapes(self, chance: Floats) -> tuple[Floats, Floats]:
        return chance / self.clustering, (1 + 1e-9 - chance) / self.clustering

    @property
    def _offs(self) -> Floats:
        """The chance that a cell is off, in a steady gene and in a switched one."""
        return np.array([self.off, 0.5])

    @property
    def _priors(self) -> Floats:
        """Steady or switched x the nodes of u."""
        return np.outer([1 - self.switched, self.switched], _NODE_WEIGHTS)

    def deviance(self, kinds: "_Kinds") -> tuple[float, Floats]:
        """Minus the log likelihood, and its derivatives by a, b, tau, logit rho, logit pi, log theta, logit kappa."""
        size = kinds.size
        seen = kinds.seen
        probit = self._probit(self.sensitivity[kinds.cell], kinds.level)
        below = ndtr(probit)
        chance = self.random + (1 - self.random) * below
        off = self._offs[:, None, None] * (size > 1)
        by_kind = _with_off(self._log_chance(chance, size, seen), off, seen)
        by_gene = np.ascontiguousarray(by_kind.reshape(-1, len(size)) @ kinds.genes.T)
        highest = by_gene.max(axis=0)
        posterior = np.exp(by_gene - highest) * self._priors.reshape(-1, 1)
        total = posterior.sum(axis=0)
        posterior /= total
        weights = (posterior @ kinds.genes).reshape(by_kind.shape)

        is_off = np.where(seen > 0, 0, off * np.exp(-np.maximum(by_kind, -600)))
        is_on = (weights * (1 - is_off)).sum(axis=0)
        lost, found = self._shapes(chance)
        by_both = digamma(1 / self.clustering) - digamma(1 / self.clustering + size)
        by_lost = is_on * (digamma(lost + size - seen) - digamma(lost) + by_both)
        by_found = is_on * (digamma(found + seen) - digamma(found) + by_both)
        by_chance = (by_lost - by_found) / self.clustering
        by_probit = by_chance * np.exp(-0.5 * probit**2) * ((1 - self.random) / np.sqrt(2 * np.pi))
        by_sensitivity = np.bincount(kinds.cell, by_probit.sum(axis=0), len(self.sensitivity))
        by_others = [
            -by_probit.sum(axis=0) @ kinds.level,
            by_probit.sum(axis=1) @ _NODES,
            (by_chance * (1 - below)).sum() * self.random * (1 - self.random),
            (weights * (is_off - off))[0].sum(),
            -(by_lost * lost + by_found * found).sum(),
            posterior[len(_NODES) :].sum() - self.switched * len(total),
        ]
        return -float((np.log(total) + highest).sum()), -np.append(by_sensitivity, by_others)


def _with_off(log_chance: Floats, off: Floats, seen: Floats) -> Floats:
    """The log chance of what was seen in a cell, if the gene is off there with chance `off`."""
    return np.where(seen > 0, log_chance + np.log1p(-off), np.log(off + (1 - off) * np.exp(log_chance) + 1e-300))


@dataclass(frozen=True)
class _Kinds:
    """The distinct combinations of a cell, a rounded level and a number seen, of which there are few."""

    cell: Ints
    level: Floats
    seen: Floats
    size: Floats
    genes: "csr_array"  # genes x kinds: 1 where the gene has a cell of that kind

    @classmethod
    def of(cls, tally: Tally, levels: Floats) -> "_Kinds":
        from scipy.sparse import csr_array

        cells, genes = np.indices(levels.shape).reshape(2, -1)
        steps = np.round(np.clip(levels.ravel(), -50, 50) * _LEVEL_STEPS)
        seen = tally.seen.ravel()
        keys = (steps * (seen.max() + 1) + seen) * len(levels) + cells
        _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
        incidence = csr_array((np.ones(len(kind)), (genes, kind)))
        return cls(cells[first], steps[first] / _LEVEL_STEPS, seen[first], tally.size[cells[first], 0], incidence)


def follows_level(tally: Tally) -> bool:
    """Whether genes of lower level clearly have more gaps, by a rank correlation."""
    gaps = (tally.size - tally.seen).sum(axis=0)
    if gaps.std() == 0:
        return False
    ranks = np.argsort(np.argsort(tally.mean))
    return bool(-np.corrcoef(ranks, gaps)[0, 1] * np.sqrt(len(gaps)) > _CLEAR_TREND)


def empties_cells(tally: Tally) -> bool:
    """Whether gaps fill whole cells clearly more often than if each gene's were dealt at random.

    A cell with more gaps than the others throughout is allowed its share of them.
    """
    missing = tally.size - tally.seen
    is_group = tally.size[:, 0] > 1
    empty = np.count_nonzero(tally.seen[is_group] == 0)
    if not empty or len(missing) < 2:
        return False
    gaps = missing.sum(axis=0)
    samples = tally.size.sum()
    spare = np.maximum(gaps - tally.size, 0)
    log_chance = gammaln(gaps + 1) - gammaln(spare + 1) - gammaln(samples + 1) + gammaln(samples - tally.size + 1)
    scattered = (missing * (tally.seen > 0)).sum(axis=1, keepdims=True) + 1
    excess = np.maximum(scattered / tally.size / (scattered.sum() / samples), 1)
    chance = np.minimum(np.exp(log_chance) * excess**tally.size, 1) * (gaps >= tally.size)
    return bool(pdtrc(empty - 1, chance[is_group].sum()) < _CLEAR_EXCESS)


def fit_detection(tally: Tally) -> Detection:
    """Maximum likelihood, with u integrated over a grid. Each rate is at least one in all that was seen."""
    from scipy.optimize import minimize  # slow to import, and few tables need it

    centre = tally.mean.mean()
    unit = tally.mean.std() or 1.0
    kinds = _Kinds.of(tally, (tally.level - centre) / unit)

    def model(parameters: Floats) -> Detection:
        slope, spread, random, off, clustering, switched = parameters[-6:]
        return Detection(parameters[:-6], slope, spread, expit(random), expit(off), np.exp(clustering), expit(switched))

    def objective(parameters: Floats) -> tuple[float, Floats]:
        deviance, derivatives = model(parameters).deviance(kinds)
        return deviance / len(tally.mean), derivatives / len(tally.mean)

    share = np.clip(1 - tally.seen.mean(axis=1) / tally.size[:, 0], 0.01, 0.99)
    start = np.append(1.5 * ndtri(share), [1.0, 0.5, -4.0, -4.0, -3.0, -3.0])
    least = -np.log(tally.size.sum() * len(tally.mean))
    bounds = [(-60, 60)] * len(share) + [(0, 30), (0, 3), (least, 2), (least, 0), np.log(_CLUSTERING), (least, 2)]
    found = model(minimize(objective, start, jac=True, bounds=bounds, options={"maxiter": 60, "ftol": 1e-5}).x)
    slope = found.slope / unit
    return replace(found, sensitivity=found.sensitivity + slope * centre, slope=slope).with_clustering_above(tally)
