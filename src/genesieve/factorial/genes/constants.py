"""Every constant of the gene model, with its reason. benchmarks/ablation_designs.py switches each part off by one."""

from dataclasses import dataclass


@dataclass
class Constants:
    # With fewer genes, nothing but the prior variance is learnt from them: the test is limma's.
    least_genes: int = 50
    # What all genes share is learnt from this many. More would not move it, as correlated genes repeat each other.
    pilot_genes: int = 4000
    # The prior variance is linear in a gene's level between this many of its quantiles.
    trend_knots: int = 8
    # A sample keeps its full weight up to this many times the median variance, so that clean data get equal weights.
    sound_sample: float = 1.25
    # The share of the residual dimensions that hidden factors may take. The rest must give each gene's variance.
    factor_share: float = 0.5
    # And this many dimensions are always left: in fewer, a factor may lie unseen and pass for an effect.
    least_dimensions_left: int = 5
    # A gene with this p-value counts half in finding the hidden factors, so that quiet genes decide what is noise.
    responding_p: float = 0.01
    # Factors are removed only if the effects exceed chance by less than this, along them and in the median gene.
    most_excess: float = 4 / 3
    # In that mean the median gene counts as so many slopes, so that a few, steep by chance, do not decide.
    slopes_of_the_bulk: float = 50.0
    # The most squared skewness that is allowed for, which is that of a chi-square with four degrees of freedom.
    most_skewness: float = 2.0
    # In cells of fewer samples than this, or with gaps, outliers fill a cell often enough to bend the null's tail.
    thin_cell: float = 3.5
    # The tail is this share of so many shuffled genes: about where lists are cut. Genes beyond it are not shuffled.
    tail_share: float = 0.001
    tail_draws: int = 50_000
    # Outliers can explain an effect only if one group holds most of it. Two equal groups always hold half each.
    one_group_share: float = 0.55
    # Larger p-values are left as they are: outliers are too rare to bend the bulk.
    bulk_p: float = 0.05
    # A direction of the effects leads if its variance is this many times that of noise: as much signal as noise.
    leading_variance: float = 2.0
    # The smallest variance of real effects, over that of noise. Smaller ones cannot be told from a slightly wrong null.
    least_effect: float = 0.5
    # Correlated genes widen all scores together by chance. So many deviations of that chance do not count as effects.
    chance_width: float = 0.5
    # So many null genes are added when the effects' distribution is fitted, so that a few genes cannot bend it.
    null_genes: float = 10.0
    # No more genes than this count as independent, since the bulk of the p-values is only right to a few percent.
    most_independent: float = 200.0
    # Few residual dimensions may miss the genes' correlation. With one more than this, half as many genes count.
    unsure_correlation: float = 12.0
    # Fewer residual dimensions do not show how wide the null is, so the best genes must stand out of the bulk.
    least_residual_df: int = 4
    # The bulk is then taken for null up to this width. Allowing for more would hide dense real effects altogether.
    widest_null: float = 1.25
    # The share of a whole test's level that goes to its best genes. The other half goes to the bulk.
    best_genes_share: float = 0.5
    # Of several tests of one gene, the broadest starts with this many discoveries to its credit, and the others with 1.
    broad_credit: float = 10.0


CONSTANTS = Constants()
