"""The selections of many published rules from one ASCA fit. Each is what `asca` gives under that rule and seed."""

from collections.abc import Sequence

from genesieve.arrays import Bools
from genesieve.factorial.decomposition import decompose, score_columns
from genesieve.factorial.model.design import build_design
from genesieve.factorial.model.fit import fit_genes
from genesieve.factorial.rules import Level, Rule, choose
from genesieve.factorial.selection import find_limits, limit_ratios
from genesieve.factorial.shuffles import SHUFFLES, held_limits
from genesieve.prepare import prepare_expression
from genesieve.simulate import FactorialSimulation
from genesieve.simulate.designs import in_formula
from genesieve.tables import join_tables


def published_model(made: FactorialSimulation) -> str:
    """The first factor, and the others merged with their interactions."""
    factors = [in_formula(name) for name in made.design]
    return " + ".join(dict.fromkeys([factors[0], ":".join(factors)]))


def selections(made: FactorialSimulation, settings: Sequence[tuple[Rule, Level]], seed: int) -> list[Bools]:
    """For each rule with its level, whether it selects each gene under the `published_model`."""
    joined = join_tables(made.expression, sheet=made.design, n_jobs=1)
    design = build_design(joined.sheet, published_model(made), subject=None, blocks=(), numeric=())
    fit = fit_genes(design, prepare_expression(joined.expression, "none"), "none", resamples=0, n_jobs=1)
    parts = decompose(fit, {})
    columns = score_columns(parts)
    variances = {term: part.variances for term, part in parts.items()}
    loadings = {term: part.loadings for term, part in parts.items()}
    choices = [choose(rule, level) for rule, level in settings]
    shuffled = held_limits(fit, parts, choices, SHUFFLES, seed)
    limits = (find_limits(choice, columns, variances, loadings, shuffled) for choice in choices)
    return [limit_ratios(columns, own).max(axis=(0, 1)) > 1 for own in limits]
