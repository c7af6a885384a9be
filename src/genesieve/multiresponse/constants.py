"""Every constant of the default rules, with its reason. The numbers in brackets are docs/methods-responses.md's.

`benchmarks/parts_responses.py` switches each part off through these names, so read them as `constants.NAME`.
"""

# The shares of the error rate for a broad, a common and a narrow effect (10). Only the broad test gathers many small
# slopes, so it has the most. Halving a share costs a gene just 0.3 in -log10 p.
SHARES = (0.6, 0.2, 0.2)

# The noise of the samples that a gene rests on may lower its p-value by at most n to this power (5). A screen pools
# all genes, so they must share one null, and get no credit. PVA seeks the cause: a true gene that rests on a few
# samples makes just those samples noisy, and without credit a correlate would take its place.
SCREEN_CREDIT = 0.0
PVA_CREDIT = 2.0

# A sample is not shuffled if its genes vary this many times as much as the median sample's, and it also lies so many
# robust deviations above that median (2). The second condition keeps a table of few genes from marking any by chance.
OUTLYING_VARIANCE = 2.0
OUTLYING_DEVIATIONS = 5.0

# The mean of the other responses stands for "all responses" from this many on (7). Among fewer, one response's own
# effect cannot be told from the others'.
LEAST_FOR_GENERAL = 5

# Under this many standard errors, the t distribution's tail serves for any values (9).
PLAIN_Z = 2.0

# The tail of the best shuffled gene is fitted to this share of the shuffles (6), and trusted down to this p-value.
TAIL_SHARE = 0.25
LEAST_SHUFFLED_P = 1e-3

# Expression programmes are learnt from this many genes, and at most so many are kept (12). Both bound the time only.
REFERENCE_GENES = 1000
MOST_PROGRAMMES = 50

# The share of a response's variance that the programmes are taken to explain (12): the usual order of expression's
# held-out R2 in drug screens.
PROGRAMME_SHARE = 0.2

# A gene's slope on one response is no part of its general effect if it lies sqrt(2 log J) standard errors, which
# noise reaches, plus this many from the gene's median slope (13).
EXCEPTIONAL_MARGIN = 1.0

# Genes can replace each other if they share a quarter of their variance, given the rest of the list (11).
LEAST_CORRELATION = 0.5

# A stand-in has this share of the listed gene's evidence.
STAND_IN_EVIDENCE = 0.7

# Rounds of completing gaps and ceilings. A response with a fifth of the samples is then within 0.8^40 of its fit.
COMPLETION_ROUNDS = 40

# Rounds of fitting the variances by which `predict` shrinks its slopes (14). More change no prediction visibly.
SHRINKAGE_ROUNDS = 4

# Once a gene has been dropped, another enters only with this much evidence to spare: a tenth of the level. Real
# screens have many genes near the limit, which would otherwise take turns without end.
ENTRY_MARGIN = 2.3
