import numpy as np
import pytest

import genesieve as gs
from genesieve.report.jobs import presenter_for


def paragraph_of(result):
    return presenter_for(result).paragraph().text


def cited(result):
    return {source.split()[0] for source in presenter_for(result).paragraph().sources}


def test_the_paragraph_follows_the_rule(screened):
    default, elbow = paragraph_of(screened), paragraph_of(screened.select("elbow"))
    assert "99 permutations" in default
    assert f"5% (Benjamini and Hochberg, 1995) selected {len(screened.selected)} genes" in default
    assert "controls no error rate" in elbow
    assert "permutations" not in elbow
    assert cited(screened) == {"Benjamini", "Ledoit", "Oftadeh"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"n_genes": 3}, "fixed at 3"),
        ({"rule": "noise-band", "h": 0.005, "centre": "each-sample"}, "thresholded at h = 0.005"),
        ({"cv": 3}, "3-fold"),
    ],
)
def test_pva_options_are_reported(mice, options, words):
    assert words in paragraph_of(gs.pva(mice.expression, mice.responses, **options))


def test_covariates_are_reported(mice):
    result = gs.screen(mice.expression, mice.responses, covariates=mice.design[["genotype"]], rule="elbow")
    assert "adjustment for the covariates" in paragraph_of(result)


def test_a_published_pair_of_rules_is_spelled_out(mice):
    result = gs.asca(mice.expression, mice.design, "diet", blocks="genotype", rule=("gamma", gs.MinAS(adjust=2)))
    paragraph = paragraph_of(result)
    for words in ("gamma distribution at level 0.01", "adjust 2", "genotype were removed", "no error rate"):
        assert words in paragraph
    assert cited(result) == {"Smilde", "Tarazona"}


def test_a_factors_name_cites_nothing(mice):
    design = mice.design.rename(columns={"genotype": "Aitchison, 1982"})
    result = gs.asca(mice.expression, design, "diet", blocks="Aitchison, 1982", normalise="quantile", rule="box")
    assert "quantile-normalised (Bolstad et al., 2003)." in paragraph_of(result)
    assert cited(result) == {"Bolstad", "Smilde", "Tarazona"}


def test_automatic_transforms_and_dropped_genes_are_reported(mice):
    counts = np.random.default_rng(0).poisson(2000 * 2**mice.expression).astype(float)
    counts[:, 0] = 0
    result = gs.asca(counts, mice.design.reset_index(drop=True).rename(index=str), "diet")
    assert "Of 120 genes, 119 were analysed (constant: 1)" in paragraph_of(result)
    assert cited(result) >= {"Smyth", "Benjamini"}
    assert "log2" in paragraph_of(gs.asca(2**mice.expression, mice.design, "diet", transform="log2"))
