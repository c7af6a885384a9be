"""The tests of gene sets in a design, for any term or contrast. The equations are in docs/pathways.md."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints, squares
from genesieve.cutoffs.fdr import benjamini_hochberg
from genesieve.enrichment.noise import SampleNoise, SubjectNoise
from genesieve.enrichment.scores import Members, sampling, set_p
from genesieve.enrichment.table import set_table
from genesieve.linalg import positive_eigen

_LEAST_PEERS = 20  # sets; fewer do not show how their variances spread
_WITHIN = 0.9  # of a contrast's variance
_TINY = 1e-200


@dataclass(frozen=True)
class SetModel:
    """The fit of every set's score, with n samples and k coefficients. It holds no gene's or set's values by sample."""

    members: Members
    coefficients: Floats  # k x sets
    gene_variances: Floats  # by set: the mean residual sum of squares of its genes
    correlations: Floats  # by set: its score's over that, which is about the mean correlation of its genes
    gene_coefficients: Floats  # k x the genes that are in any set
    gene_spread: Floats  # k x k: the covariance of the coefficients between genes
    gene_noise: Floats  # k x k: the part of it that is noise
    estimator: Floats  # k x n: takes a score to its coefficients
    sample_noise: SampleNoise | None  # without subjects
    subject_noise: SubjectNoise | None  # with them

    def test(self, name: str, hypothesis: Floats, contrasts: Mapping[str, Floats], level: float) -> pd.DataFrame:
        """Test `hypothesis` (r x k) in every set. A set's direction is that of the strongest of `contrasts`."""
        rows = self._orthonormal(hypothesis)
        effects = rows @ self.coefficients
        f, p = self._f_test(rows, effects)
        gene_effects = rows.astype(np.float32) @ self.gene_coefficients
        ways = (effects / np.sqrt(np.maximum(squares(effects), _TINY))).astype(np.float32)
        sets = np.arange(len(f))

        def along(owners: Ints, genes: Ints) -> Floats:
            return sum(
                (way[owners] * effect[genes] for way, effect in zip(ways, gene_effects, strict=True)), np.zeros(1)
            )

        signs, strongest = self._strongest({name: w for name, w in contrasts.items() if self._is_part(w, rows)})
        return set_table(
            self.members,
            sets,
            test=name,
            signs=signs,
            strongest=strongest,
            score=np.sqrt(f),
            p=p,
            q=benjamini_hochberg(p),
            leading=self.members.leading(sets, along),
            level=level,
        )

    def _orthonormal(self, hypothesis: Floats) -> Floats:
        """The same hypothesis, in rows whose estimates would be independent, with unit variance, under plain noise."""
        maps = hypothesis @ self.estimator
        vectors, values = positive_eigen(maps @ maps.T)
        return vectors / np.sqrt(values)[:, None] @ hypothesis

    def _is_part(self, contrast: Floats, rows: Floats) -> bool:
        """Whether a contrast lies within a hypothesis. One with a shared baseline may not, and says nothing of it."""
        maps = contrast @ self.estimator
        return bool(np.sum((rows @ self.estimator @ maps) ** 2) > _WITHIN * (maps @ maps))

    def _strongest(self, contrasts: Mapping[str, Floats]) -> tuple[Floats, list[str]]:
        sets = self.coefficients.shape[1]
        if not contrasts:
            return np.zeros(sets), [""] * sets
        weights = np.array(list(contrasts.values()))
        effects = weights @ self.coefficients / np.linalg.norm(weights @ self.estimator, axis=1)[:, None]
        best = np.abs(effects).argmax(axis=0)
        return effects[best, np.arange(sets)], np.array(list(contrasts), object)[best].tolist()

    def _f_test(self, rows: Floats, effects: Floats) -> tuple[Floats, Floats]:
        """F = |d|^2 / tr(V) for effects d (r x sets), with V = N + (1/m + 1/(G - m)) T, and its p-value.

        N is the set's own noise, and T the covariance of true effects between genes. The numerator's degrees of
        freedom are tr(V)^2 / tr(V^2) (Box 1954).
        """
        vectors, values = positive_eigen(rows @ (self.gene_spread - self.gene_noise) @ rows.T)
        source = self.sample_noise or self.subject_noise
        assert source is not None
        noise = source.of_effects(rows, vectors.T * values @ vectors)
        trace, df = self._moderated(np.maximum(noise.trace, 1e-50), noise.df)
        share = sampling(self.members.sizes, self.members.background)
        total = trace + share * values.sum()
        square = trace**2 / noise.directions + 2 * share * trace * noise.overlap + share**2 * (values**2).sum()
        sums = squares(effects)
        return sums / total, set_p(sums, trace, total, (noise.directions, total**2 / square), df)

    def _moderated(self, noise: Floats, df: Floats | float) -> tuple[Floats, Floats | float]:
        """Each set's `noise`, on D = `df` degrees of freedom, drawn towards what the other sets lead one to expect.

        Let v be the noise over the variance of the set's genes, v0 its geometric mean, and s^2 the variance of log v.

            v <- (D0 v0 + D v) / (D0 + D)        D0 = min(1 + 2 / s^2, D)        1 / D' = c / D + (1 - c) / (D0 + D)

        This is the prior of Smyth (2004), with no part of s^2 put down to sampling: sets share genes and noise, so
        their variances err together. The genes' variance is itself uncertain as far as they are correlated, by c.
        """
        if len(noise) < _LEAST_PEERS:
            return noise, df
        logs = np.log(noise / np.maximum(self.gene_variances, 1e-50))
        prior_df = np.minimum(1 + 2 / max(logs.var(), _TINY), df)
        factor = (prior_df * np.exp(logs.mean() - logs) + df) / (prior_df + df)
        correlation = np.minimum(self.correlations * factor, 1)
        return noise * factor, 1 / (correlation / df + (1 - correlation) / (prior_df + df))
