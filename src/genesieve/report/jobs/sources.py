"""The literature that the methods paragraphs cite."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, order=True)
class Source:
    short: str  # as a sentence cites it
    full: str


Cite: TypeAlias = Callable[[Source], str]  # enters a source in the paragraph's list, and gives its short form

AITCHISON = Source(
    "Aitchison, 1982",
    "Aitchison J (1982). The statistical analysis of compositional data. Journal of the Royal Statistical Society B"
    " 44:139-177.",
)
BENJAMINI = Source(
    "Benjamini and Hochberg, 1995",
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach to "
    "multiple testing. Journal of the Royal Statistical Society B 57:289-300.",
)
BOLSTAD = Source(
    "Bolstad et al., 2003",
    "Bolstad BM, Irizarry RA, Astrand M, Speed TP (2003). A comparison of normalization methods for high density "
    "oligonucleotide array data based on bias and variance. Bioinformatics 19:185-193.",
)
DIETERLE = Source(
    "Dieterle et al., 2006",
    "Dieterle F, Ross A, Schlotterbeck G, Senn H (2006). Probabilistic quotient normalization as robust method to "
    "account for dilution of complex biological mixtures. Application in 1H NMR metabonomics. Analytical Chemistry "
    "78:4281-4290.",
)
LEDOIT = Source(
    "Ledoit and Wolf, 2004",
    "Ledoit O, Wolf M (2004). A well-conditioned estimator for large-dimensional covariance matrices. Journal of "
    "Multivariate Analysis 88:365-411.",
)
MCCARTHY = Source(
    "McCarthy and Smyth, 2009",
    "McCarthy DJ, Smyth GK (2009). Testing significance relative to a fold-change threshold is a TREAT. "
    "Bioinformatics 25:765-771.",
)
OFTADEH = Source(
    "Oftadeh, thesis",
    "Oftadeh E. PhD thesis, University of Kent, chapters 3 and 4.",
)
ROBINSON = Source(
    "Robinson and Oshlack, 2010",
    "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression analysis of RNA-seq "
    "data. Genome Biology 11:R25.",
)
SMILDE = Source(
    "Smilde et al., 2005",
    "Smilde AK, Jansen JJ, Hoefsloot HCJ, Lamers RAN, van der Greef J, Timmerman ME (2005). ANOVA-simultaneous "
    "component analysis (ASCA): a new tool for analyzing designed metabolomics data. Bioinformatics 21:3043-3048.",
)
SMYTH = Source(
    "Smyth, 2004",
    "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in microarray"
    " experiments. Statistical Applications in Genetics and Molecular Biology 3:3.",
)
STEPHENS = Source(
    "Stephens, 2017",
    "Stephens M (2017). False discovery rates: a new deal. Biostatistics 18:275-294.",
)
TARAZONA = Source(
    "Tarazona et al., 2012",
    "Tarazona S, Prado-Lopez S, Dopazo J, Ferrer A, Conesa A (2012). Variable selection for multifactorial genomic "
    "data. Chemometrics and Intelligent Laboratory Systems 110:113-122.",
)
ZHANG = Source(
    "Zhang and Oftadeh",
    "Zhang J, Oftadeh E. Multivariate variable selection by means of null-beamforming.",
)
