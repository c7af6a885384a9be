"""Scores in, limit out. A gene is selected when its score is strictly above the limit."""

from genesieve.cutoffs.chord import elbow
from genesieve.cutoffs.fitted import box_limit, gamma_limit, jackson_mudholkar_limit
from genesieve.cutoffs.minas import MinAS

__all__ = ["MinAS", "box_limit", "elbow", "gamma_limit", "jackson_mudholkar_limit"]
