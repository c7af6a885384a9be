"""The gene model as docs/methods-genes.md states it: one gene at a time, with dense matrices and no shortcuts.

It shares only the constants and the random stream of (11) with the package. Numbers in brackets are the page's
equations. Arrays are rows x genes.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import integrate, linalg, optimize, special, stats

from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.resampling import stream

MOST_DF = 1000


@dataclass
class Layout:
    """One stratum's design."""

    terms: dict  # by name: sum-coded columns
    removed: np.ndarray  # the intercept and blocks, or a column for each subject
    groups: np.ndarray
    subjects: np.ndarray | None = None


@dataclass
class Hidden:
    factors: np.ndarray  # as rows
    slopes: np.ndarray
    p: np.ndarray
    width: float = 1


class LeastSquares:
    """(1), on the weighted scale."""

    def __init__(self, layout, values, weights, presence=None):
        self.layout = layout
        self.weights = weights
        roots = np.sqrt(weights)[:, None]
        self.removed = linalg.orth(layout.removed * roots)
        columns = np.hstack(list(layout.terms.values())) * roots
        self.columns = columns - self.removed @ self.removed.T @ columns
        self.effects = linalg.orth(self.columns)
        basis = np.hstack([self.effects, self.removed])
        self.hat = basis @ basis.T
        self.d = self.effects.shape[1]
        self.m = len(basis) - basis.shape[1]
        self.present = ~np.isnan(values)
        self.presence = self.present * 1.0 if presence is None else presence
        genes = values.shape[1]
        self.z = np.zeros((self.d, genes))
        self.covariances = np.zeros((genes, self.d, self.d))
        self.r = np.zeros(values.shape)
        self.df = np.zeros(genes)
        for gene in range(genes):
            rows = self.present[:, gene]
            y = (values[:, gene] * roots[:, 0])[rows]
            own = np.sqrt(self.presence[rows, gene])
            x = basis[rows] * own[:, None]
            solution, _, rank, _ = np.linalg.lstsq(x, y * own, rcond=1e-9)
            self.z[:, gene] = solution[: self.d]
            self.covariances[gene] = np.linalg.pinv(x.T @ x, 1e-11)[: self.d, : self.d]
            self.r[rows, gene] = y - basis[rows] @ solution
            self.df[gene] = rows.sum() - rank
        self.sums = np.sum(self.r**2, axis=0)

    def by_group(self, hidden=None):
        """S_gc and m_gc, as groups x genes; by (6c) and (6d) where there are `hidden` factors."""
        damping = np.eye(len(self.r)) - self.hat
        p = np.ones(self.m)
        if hidden:
            p = hidden.p
            damping -= hidden.factors.T @ np.diag(1 - p[: len(hidden.factors)]) @ hidden.factors
        r = damping @ self.r * self.present if hidden else self.r
        groups = self.layout.groups
        sums, df = np.zeros((2, groups.max() + 1, len(self.df)))
        for group in range(len(sums)):
            rows = groups == group
            sums[group] = np.sum(r[rows] ** 2, axis=0)
            df[group] = np.maximum(np.sum(np.diag(damping)[rows]) - np.sum(~self.present[rows], axis=0), 0)
        df *= self.df * p.mean() / df.sum(axis=0)
        kappa = p.sum() / np.sum(p**2)
        shows_noise = self.by_group()[1] > 0 if hidden else sums > 1e-16 * self.sums
        return kappa**2 * sums * shows_noise, kappa * df.round(9) * shows_noise


def log_chi_square(df):
    """The mean and variance of log(chi-square / df)."""
    return special.digamma(df / 2) - np.log(df / 2), special.polygamma(1, df / 2)


def df_with(scatter):
    if scatter <= log_chi_square(MOST_DF)[1]:
        return MOST_DF
    return optimize.brentq(lambda df: log_chi_square(df)[1] - scatter, 1e-3, MOST_DF)


def prior(sums, df, level):
    """d0 and s0_g of (2)."""
    bias, scatter = log_chi_square(df)
    logs = np.log(sums / df) - bias
    genes = len(logs)
    many = genes >= CONSTANTS.least_genes
    knots = np.quantile(level, np.linspace(0, 1, min(CONSTANTS.trend_knots, genes // 25 + 1) if many else 1))
    line = np.column_stack([np.ones(genes), *(np.maximum(level - knot, 0) for knot in knots[:-1])])
    centre = line @ np.linalg.lstsq(line, logs, rcond=None)[0]
    excesses = (logs - centre) ** 2 * genes / (genes - 1) - scatter
    excess = excesses.mean()
    if many:
        precisions = 1 / (scatter + max(excess, 0)) ** 2
        excess = np.average(excesses, weights=precisions)
        excess = max(excess, 0) + np.sqrt(np.sum((precisions * (excesses - excess)) ** 2)) / precisions.sum()
    d0 = df_with(excess)
    return d0, np.exp(centre + log_chi_square(d0)[0])


def moderated(sums, df, level):
    """(2), and its degrees of freedom."""
    d0, s0 = prior(sums, df, level)
    return (sums + d0 * s0) / (df + d0), df + d0


def scaled_residuals(fit, level):
    return fit.r / np.sqrt(moderated(fit.sums, fit.df, level)[0])


def independent_genes(fit, level):
    """(3)."""
    r = scaled_residuals(fit, level)
    sizes = np.linalg.eigvalsh(r @ r.T)
    m = fit.m
    inverse = (np.sum(sizes**2) / np.sum(sizes) ** 2 - 1 / m) * m**2 / ((m - 1) * (m + 2))
    return 1 / np.clip(inverse, 1 / len(level), 1)


def sure_genes(independent, m):
    """(3b)."""
    return max(independent / (1 + CONSTANTS.unsure_correlation / (m - 1)), 1)


def sample_weights(fit, level):
    """(4)."""
    d0, s0 = prior(fit.sums, fit.df, level)
    y = fit.r + fit.effects @ fit.z
    y = y / np.sqrt((np.sum(y**2, axis=0) + d0 * s0) / (fit.m + fit.d + d0))
    covariance = y @ y.T / len(level)
    free = np.eye(len(y)) - fit.removed @ fit.removed.T
    precision = free @ np.linalg.inv(covariance + np.trace(covariance) / len(level) * np.eye(len(y))) @ free
    variances = np.diag(free) / np.diag(precision)
    return 1 / np.maximum(1, variances / (CONSTANTS.sound_sample * np.median(variances[variances > 1e-9])))


def group_weights(fit, level):
    """(5), by row."""
    sums, df = fit.by_group()
    df = df.mean(axis=1)
    known = df > 0
    if known.sum() < 2:
        return np.ones(len(fit.weights))
    sums = sums[known]
    df = df[known]
    d0, s0 = prior(fit.sums, fit.df, level)
    ratios = np.ones(len(df))
    for _ in range(10):
        totals = np.sum(sums / ratios[:, None], axis=0) + d0 * s0
        ratios = np.sum(sums / totals, axis=1) / df
        ratios /= np.average(ratios, weights=df)
    errors = 2 / (df * sure_genes(independent_genes(fit, level), fit.m))
    t2 = max(np.var(ratios, ddof=1) - errors.mean(), 0)
    weights = np.ones(len(known))
    weights[known] = 1 / (1 + (ratios - 1) * t2 / (t2 + errors))
    return weights[fit.layout.groups]


def hidden_factors(fit, level):
    """(6a) and (6b). None where there are no factors, or they are left in."""
    s2 = moderated(fit.sums, fit.df, level)[0]
    r = fit.r / np.sqrt(s2)
    z = fit.z / np.sqrt(s2)
    seen = fit.present.mean(axis=0)
    f = np.mean(z**2, axis=0) * seen
    most = min(int(CONSTANTS.factor_share * fit.m), fit.m - CONSTANTS.least_dimensions_left)
    for _ in range(3):
        a = 1 / (1 + (f / stats.f.isf(CONSTANTS.responding_p, fit.d, fit.m)) ** 3)
        sizes, axes = np.linalg.eigh(sum(a[g] * np.outer(r[:, g], r[:, g]) for g in range(len(a))))
        sizes = sizes[::-1][: fit.m]
        edge = (1 + np.sqrt(fit.m * np.sum(a**2)) / a.sum()) ** 2 * fit.m / fit.df.mean()
        k = 0
        while k < most and sizes[k] > edge * sizes[k:].mean():
            k += 1
        if not k:
            return None
        factors = axes.T[::-1][:k]
        u = factors @ r
        slopes = sum(a[g] * np.outer(z[:, g], u[:, g]) for g in range(len(a))) @ np.diag(1 / sizes[:k])
        p = np.r_[sizes[k:].mean() / sizes[:k], np.ones(fit.m - k)]
        hidden = Hidden(factors, slopes, p)
        kappa = p.sum() / np.sum(p**2)
        left = (fit.r - factors.T @ np.diag(1 - p[:k]) @ factors @ fit.r) * fit.present
        sums = kappa**2 * np.sum(left**2, axis=0)
        df = kappa * p.mean() * fit.df
        adjusted = fit.z - slopes @ factors @ fit.r
        wald = np.diag(adjusted.T @ np.linalg.inv(np.eye(fit.d) + slopes @ slopes.T) @ adjusted)
        f = wald / fit.d * seen / moderated(sums, df, level)[0]
    null = stats.f(fit.d, df.mean() + prior(sums, df, level)[0])
    steepness = np.sum(slopes**2) / fit.d / (np.mean(p**2) / p.mean() ** 2 - 1)
    count = k * fit.d
    bulk = CONSTANTS.slopes_of_the_bulk
    if (count * steepness + bulk * np.median(f) / null.median()) / (count + bulk) > CONSTANTS.most_excess:
        return None
    quiet = f[null.sf(f) >= CONSTANTS.responding_p]
    hidden.width = max(np.median(quiet) / null.ppf((1 - CONSTANTS.responding_p) / 2), 1)
    return hidden if sizes.mean() > hidden.width * sizes[k:].mean() / p.mean() else None


def visits(fit, level, independent):
    """V of (7), and Greenhouse and Geisser's epsilon."""
    r = scaled_residuals(fit, level)
    covariance = r @ r.T * fit.m / np.sum(r**2)
    subjects = fit.layout.subjects
    same = subjects[:, None] == subjects
    observed = fit.effects.T @ (covariance * same) @ fit.effects
    expected = fit.effects.T @ ((np.eye(len(r)) - fit.hat) * same) @ fit.effects
    excess = (observed - expected) / np.diag(expected).mean()
    excess *= max(0, 1 - fit.d * (fit.d + 1) / (len(set(subjects)) * independent * np.sum(excess**2)))
    sizes, axes = np.linalg.eigh(excess)
    blocks = [covariance[np.ix_(subjects == one, subjects == one)] for one in set(subjects)]
    spherical = sum(np.trace(block) ** 2 / (len(block) - 1) for block in blocks)
    epsilon = spherical / sum(np.trace(block @ block) for block in blocks)
    return np.eye(fit.d) + axes @ np.diag(np.maximum(sizes, 0)) @ axes.T, min(epsilon, 1)


def spread(sums, df):
    """nu of (8) and gamma2 of (10)."""
    squares, freedom, used = 0, 0, []
    for own_sums, own_df in zip(sums.T, df.T, strict=True):
        usable = own_df > 0.5
        if usable.sum() > 1:
            variances = own_sums / np.where(usable, own_df, df.max(axis=1, initial=1))
            logs = np.log(np.maximum(variances, 1e-4 * variances.mean()))[usable] - log_chi_square(own_df[usable])[0]
            squares += np.sum((logs - logs.mean()) ** 2)
            freedom += usable.sum() - 1
            used.append(own_df[usable])
    if len(used) < CONSTANTS.least_genes:
        return 1e12, 0
    used = np.concatenate(used)
    nu = df_with(squares / freedom - log_chi_square(used)[1].mean())
    return nu, min(4 * (1 + stats.hmean(used)) / (3 * nu), CONSTANTS.most_skewness)


def shuffled_tail(fit, level, uncertainty):
    """t, x0 and xi of (11), or None where no shuffles are made."""
    leverage = np.diag(fit.effects @ fit.effects.T) + 1 / len(fit.r)
    if leverage.max() < 1 / CONSTANTS.thin_cell and fit.present.all():
        return None
    d0, s0 = prior(fit.sums, fit.df, level)

    def p_values(values, genes):
        own = LeastSquares(fit.layout, values / np.sqrt(fit.weights)[:, None], fit.weights)
        wald = np.array([z @ np.linalg.solve(v, z) for z, v in zip(own.z.T, own.covariances, strict=True)])
        s2 = (own.sums + d0 * s0[genes]) / (own.df + d0)
        return stats.f.sf(wald / own.d / s2, own.d, 1 / (1 / (own.df + d0) + uncertainty))

    values = np.where(fit.present, fit.r + fit.effects @ fit.z, np.nan)
    t = CONSTANTS.tail_share
    quiet = sorted(np.flatnonzero(p_values(values, slice(None)) > t), key=lambda gene: fit.sums[gene])
    genes = np.resize(quiet, CONSTANTS.tail_draws)
    shuffled = values[:, genes]
    rng = stream(0, "tail")
    for draw, gene in enumerate(genes):
        rows = fit.present[:, gene]
        shuffled[rows, draw] = values[rows, gene][np.argsort(rng.random(len(rows))[rows])]
    depths = np.sort(-np.log(p_values(shuffled, genes)))[::-1]
    k = round(t * len(genes))
    x0 = depths[k]

    def beyond_one(xi):
        return np.mean(np.log((1 + xi * depths[:k]) / (1 + xi * x0)) / xi) - 1

    return t, x0, optimize.brentq(beyond_one, 1e-7, 100) if beyond_one(1e-7) > 0 else 1e-7


class Model:
    """Equations (1) to (11) for one stratum.

    `level` is each gene's mean and `pilot` the genes that are learnt from. `absences` holds the values with a
    low one at each absence, and the known variances. `between` is the subjects' G*.
    """

    def __init__(self, layout, values, level, pilot, absences=None, between=1):
        self.learns = len(level) >= CONSTANTS.least_genes
        self.groups = groups = layout.groups if self.learns else np.zeros(len(values), int)
        layout = Layout(layout.terms, layout.removed, groups, layout.subjects)
        self.sample_weights = np.ones(len(values))
        if self.learns:
            self.sample_weights = sample_weights(
                LeastSquares(layout, values[:, pilot], np.ones(len(values))), level[pilot]
            )
        self.group_weights = group_weights(LeastSquares(layout, values[:, pilot], self.sample_weights), level[pilot])
        weights = self.sample_weights * self.group_weights
        learnt = LeastSquares(layout, values[:, pilot], weights)
        self.independent = independent_genes(learnt, level[pilot])
        self.scaled = scaled_residuals(learnt, level[pilot])
        self.shape = np.eye(learnt.d)
        self.epsilon = 1
        self.hidden = None
        if self.learns and layout.subjects is not None and np.bincount(layout.subjects).max() > 2:
            self.shape, self.epsilon = visits(learnt, level[pilot], max(self.independent, between))
        elif self.learns:
            self.hidden = hidden_factors(learnt, level[pilot])

        self.fit = fit = LeastSquares(layout, values, weights)
        sums, df = fit.by_group(self.hidden)
        sums = sums * self.epsilon
        self.group_df = df = df * self.epsilon
        lent = 0
        thinning = 1
        if self.hidden:
            lent = self.hidden.slopes @ self.hidden.factors @ fit.r
            self.shape = self.shape + self.hidden.slopes @ self.hidden.slopes.T
            sums = sums * self.hidden.width
            p = self.hidden.p
            thinning = np.array([np.sum((1 - (1 - p) * seen) ** 2 / p) / p.sum() for seen in fit.present.mean(axis=0)])
        s2, self.gene_df = moderated(sums.sum(axis=0) / thinning, df.sum(axis=0), level)
        s2 *= thinning
        self.nu, self.gamma2 = spread(*(self.epsilon * each for each in learnt.by_group()))
        self.variances = s2 * (self.nu + (df > 0) * sums * df.sum(axis=0) / sums.sum(axis=0)) / (self.nu + df)  # (8)
        if absences is not None:
            filled, known = absences
            own = self.variances[groups]
            presence = np.maximum(own / (own + weights[:, None] * known), 1e-4) * ~np.isnan(filled)  # (2b)
            self.fit = LeastSquares(layout, filled, weights, presence)
        self.z = self.fit.z - lent  # (6c)
        self.to_coefficients = np.linalg.pinv(fit.columns) @ fit.effects
        self.tail = None
        if self.learns and layout.subjects is None:
            df = self.f_test(np.eye(fit.d))[1]
            self.tail = shuffled_tail(learnt, level[pilot], np.median(1 / df - 1 / self.gene_df))

    def raised(self, p, wald):
        """(11), for tests with these values of r F."""
        if self.tail is None:
            return p
        t, x0, xi = self.tail
        x = -np.log(p)
        bulk = CONSTANTS.bulk_p
        between = bulk * (p / bulk) ** (np.log(t / bulk) / (-x0 - np.log(bulk)))
        beyond = t * ((1 + xi * np.maximum(x, x0)) / (1 + xi * x0)) ** (-1 / xi)
        raised = np.maximum(p, np.where(x > x0, beyond, np.where(p < bulk, between, p)))
        return np.where(self.held_by_one_group() > CONSTANTS.one_group_share * wald, raised, p)

    def held_by_one_group(self):
        roots = np.sqrt(self.fit.weights)
        held = []
        for z, presence in zip(self.z.T, self.fit.presence.T, strict=True):
            effects = self.fit.effects @ z / roots
            weights = self.fit.weights * presence
            deviations = effects - np.average(effects, weights=weights)
            held.append(np.bincount(self.groups, weights * deviations**2).max())
        return held / (self.variances.mean(axis=0) * np.diag(self.shape).mean())

    def term_test(self, term):
        owners = np.concatenate([[name] * columns.shape[1] for name, columns in self.fit.layout.terms.items()])
        return linalg.orth(self.to_coefficients[owners == term].T).T

    def f_test(self, test):
        """By gene: F of (9), and df of (10)."""
        r = len(test)
        hat = self.fit.effects @ test.T @ test @ self.fit.effects.T
        members = np.eye(self.groups.max() + 1)[self.groups].T
        skewed = self.gamma2 * np.sum(hat**3) / (2 * r * (r + 2))
        found = []
        for gene, z in enumerate(self.z.T):
            presence = self.fit.presence[:, gene]
            shares = members @ np.diag(hat)
            own = 1
            if r == 1:
                shares = shares / (members @ presence / members.sum(axis=1))
                own = np.average(members @ presence**2 / (members @ presence), weights=shares)
            shares = shares / shares.sum()
            covariance = self.fit.covariances[gene] + self.shape - np.eye(len(z))
            wald = test @ z @ np.linalg.inv(test @ covariance @ test.T) @ test @ z
            df = self.group_df[:, gene]
            welch = np.sum((shares - df / df.sum()) ** 2 / (df + self.nu))
            variance = shares @ self.variances[:, gene]
            found.append((wald / (r * variance), 1 / (1 / self.gene_df[gene] + welch + skewed) / own**2))
        return np.transpose(found)

    def leading(self, test):
        """The test along its leading directions, if it has any; and L."""
        whitened = np.linalg.inv(linalg.sqrtm(test @ self.shape @ test.T)) @ test
        scores = whitened @ self.z / np.sqrt(self.variances.mean(axis=0))
        sizes, axes = np.linalg.eigh(scores @ scores.T / scores.shape[1])
        largest = 1 + np.sqrt(len(test) / sure_genes(self.independent, self.fit.m))
        leads = (sizes > sizes.mean()) & (sizes > CONSTANTS.leading_variance * largest**2) & self.learns
        return linalg.orth(whitened.T @ axes[:, leads]).T if leads.any() else None, largest

    def p_values(self, test):
        """Those of F alone, and those joined with the leading directions'."""
        f, df = self.f_test(test)
        p = self.raised(stats.f.sf(f, len(test), df), len(test) * f)
        leading, largest = self.leading(test)
        if leading is None:
            return p, p
        f, df = self.f_test(leading)
        return p, joined([p], [self.raised(stats.f.sf(f / largest, len(leading), df), len(leading) * f)])

    def difference(self, weights):
        """A weighted sum of the coefficients, by gene: its value, variance and degrees of freedom."""
        row = weights @ self.to_coefficients
        f, df = self.f_test(row[None] / np.linalg.norm(row))
        return row @ self.z, (row @ self.z) ** 2 / f, df


def benjamini_hochberg(p):
    return stats.false_discovery_control(np.minimum(p, 1))


def joined(broad, narrow, learn=True):
    """(12)."""
    tests = [*broad, *narrow]
    found = [set(np.flatnonzero(benjamini_hochberg(p) <= 0.05)) if learn else set() for p in tests]
    starts = [CONSTANTS.broad_credit] * len(broad) + [1] * len(narrow)
    best = max(range(len(tests)), key=lambda test: starts[test] + len(found[test]))
    credit = np.add(starts, [len(own if test == best else own - found[best]) for test, own in enumerate(found)])
    shares = credit / credit.sum()
    return np.array([min(min(p / shares), max(p)) for p in np.transpose(tests)])


@cache
def wrong_sign(score, variance):
    """The chance of a normal score beyond +-`score` whose sign is not that of its effect, which has this variance."""
    if not variance:
        return special.ndtr(-score)

    def density(effect):
        return special.ndtr(-score - effect) * np.exp(-(effect**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)

    return 2 * integrate.quad(density, 0, 10, epsabs=0)[0]


def false_share(p, independent):
    """(13)."""
    edges = np.linspace(0, 12, 61)
    variances = np.r_[0, CONSTANTS.least_effect * 2.0 ** np.arange(10)]
    scores = stats.norm.isf(p / 2) / np.sqrt(1 + CONSTANTS.chance_width * np.sqrt(2 / independent))
    bins = np.digitize(scores, edges) - 1
    deviations = np.sqrt(1 + variances)
    bounds = np.r_[edges, np.inf][:, None]
    likelihoods = stats.norm.sf(bounds[bins] / deviations) - stats.norm.sf(bounds[bins + 1] / deviations)
    mixture = np.r_[0.9, np.full(10, 0.01)]
    for _ in range(200):
        posterior = likelihoods * mixture
        counts = np.sum(posterior / posterior.sum(axis=1, keepdims=True), axis=0)
        counts[0] += CONSTANTS.null_genes
        mixture = counts / counts.sum()
    tails = 2 * stats.norm.sf(edges)
    wrong = np.array([[wrong_sign(edge, variance) for variance in variances] for edge in edges]) @ mixture
    return np.interp(p, tails[::-1], (2 * wrong / tails)[::-1])


def judged(p, plain, bulk, models, overall_q=0):
    """q of (15), and p_whole of (14), which takes the `plain` p-values and those of the `bulk`."""
    independent = min(*(model.independent for model in models), CONSTANTS.most_independent, len(p))
    m = min(model.fit.m for model in models)
    shape = sure_genes(independent, m)
    best = plain
    if m < CONSTANTS.least_residual_df:
        scores = stats.norm.isf(plain / 2)
        best = 2 * stats.norm.sf(
            scores / np.clip(np.median(scores) / stats.halfnorm.median(), 1, CONSTANTS.widest_null)
        )
    simes = np.min(np.sort(best) * len(p) / np.arange(1, len(p) + 1))
    brown = stats.gamma.sf(np.mean(-np.log(bulk)), shape, scale=1 / shape)
    whole = min(simes / CONSTANTS.best_genes_share, brown / (1 - CONSTANTS.best_genes_share), 1)
    q = benjamini_hochberg(p * false_share(p, independent))
    return np.max(np.broadcast_arrays(q, p, whole, overall_q), axis=0), whole


def gene_table(models):
    """The columns p and q, overall and for each term; and each term's p_whole."""
    by_term, wholes, narrow = {}, [], []
    for model in models:
        own = {term: model.p_values(model.term_test(term)) for term in model.fit.layout.terms}
        by_term |= own
        wholes.append(model.p_values(np.eye(model.fit.d)))
        narrow += own.values() if len(own) > 1 else []
    plain = joined([p for p, _ in wholes], [p for p, _ in narrow], learn=False)
    columns = {"p": joined([p for _, p in wholes], [p for _, p in narrow])}
    columns["q"] = judged(columns["p"], plain, joined([p for p, _ in wholes], [], learn=False), models)[0]
    term_p = {}
    for term, (plain, p) in by_term.items():
        columns[f"p.{term}"] = p
        columns[f"q.{term}"], term_p[term] = judged(p, plain, plain, models, columns["q"])
    return columns, term_p


def correlation(within, between, within_weights, between_weights):
    """rho of (7b)."""
    inner = within_weights @ within.to_coefficients
    outer = between_weights @ between.to_coefficients
    subjects = within.fit.layout.subjects
    covariance = 0
    for subject, (loading, residuals) in enumerate(zip(between.fit.effects @ outer, between.scaled, strict=True)):
        rows = subjects == subject
        covariance += np.mean((within.fit.effects[rows] @ inner @ within.scaled[rows]) * loading * residuals)
    covariance *= len(between.scaled) / between.fit.m
    return np.clip(covariance / np.sqrt((inner @ within.shape @ inner) * (outer @ between.shape @ outer)), 0, 1)


def contrast(models, weights, overall_q, min_change=0):
    """The columns of a contrast. `weights` holds, for each model, the weights on its coefficients."""
    involved = {model: own for model, own in zip(models, weights, strict=True) if np.abs(own).max() > 1e-12}
    parts = [model.difference(own) for model, own in involved.items()]
    difference = sum(value for value, _, _ in parts)
    variance = sum(part for _, part, _ in parts)
    df = variance**2 / sum(part**2 / own_df for _, part, own_df in parts)
    if len(parts) == 2:
        variance = variance + 2 * correlation(*models, *weights) * np.sqrt(parts[0][1] * parts[1][1])
    error = np.sqrt(variance)
    p = sum(stats.t.sf((np.abs(difference) + shift) / error, df) for shift in (min_change, -min_change))
    # Each stratum's tail counts by its share of the variance.
    shares = np.array([part for _, part, _ in parts]) / sum(part for _, part, _ in parts)
    p = np.prod([model.raised(p, difference**2 / variance) for model in involved] ** shares, axis=0)
    q = np.maximum(benjamini_hochberg(p), overall_q) if min_change else judged(p, p, p, models, overall_q)[0]
    margin = stats.t.ppf(0.975, df.round(2)) * error
    interval = {"lower": difference - margin, "upper": difference + margin}
    return {"difference": difference, **interval, "t": difference / error, "p": p, "q": q}
