import anndata
import numpy as np
import pandas as pd
import pytest

import genesieve as gs


@pytest.fixture
def adata():
    with pd.option_context("future.infer_string", False):  # anndata cannot yet write pandas 3's text
        mice = gs.datasets.nutrimouse()
        yield anndata.AnnData(mice.expression.to_numpy(), mice.design.join(mice.responses), mice.expression.T[[]])


def test_results_go_into_var_only_on_request_and_survive_h5ad(adata, tmp_path):
    results = [gs.asca(adata, "genotype * diet"), gs.pva(adata, list(adata.obs.columns[2:]), shuffles=39)]
    assert adata.var.shape[1] == 0
    for result in results:
        result.write_var(adata)
    adata.write_h5ad(tmp_path / "mice.h5ad")
    var = anndata.read_h5ad(tmp_path / "mice.h5ad").var
    for result in results:
        assert set(var.index[var[f"{result.job}_selected"]]) == set(result.selected)
    np.testing.assert_array_equal(var["asca_q.diet"], results[0].table["q.diet"])


def test_genes_are_matched_by_id(adata):
    result = gs.asca(adata[:, 60:10:-1].copy(), "genotype * diet")
    result.write_var(adata, prefix="")
    pd.testing.assert_series_equal(adata.var["p"].dropna(), result.table["p"][::-1], check_index=False)
    assert adata.var["selected"].sum() == len(result.selected)


def test_repeated_ids_each_get_their_own_row(adata):
    adata.var_names = ["twin", "twin", *adata.var_names[2:]]
    result = gs.asca(adata, "genotype * diet")
    result.write_var(adata)
    np.testing.assert_array_equal(adata.var["asca_p"], result.table["p"])


def test_columns_are_not_replaced_unasked(adata):
    adata.var["asca_q"] = "mine"
    result = gs.asca(adata, "diet")
    with pytest.raises(gs.InputError, match="already has 'asca_q'"):
        result.write_var(adata)
    assert list(adata.var) == ["asca_q"]
    result.write_var(adata, overwrite=True)
    np.testing.assert_array_equal(adata.var["asca_q"], result.table["q"])
