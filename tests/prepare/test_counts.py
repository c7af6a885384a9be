from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import genesieve as gs
from genesieve.prepare import Transform, sample_quality

FROZEN = Path(__file__).parent / "frozen"


def test_counts_are_filtered_as_by_edger_and_well_read_genes_get_the_values_of_voom(prepare):
    voom = pd.read_csv(FROZEN / "voom.csv", index_col=0)
    counts = pd.read_csv(FROZEN / "counts.csv", index_col=0)
    prepared = prepare(counts.T, normalise="tmm")
    assert list(counts.index[prepared.kept]) == list(voom.index)
    well_read = counts.loc[voom.index].min(axis=1) >= 50
    assert_allclose(prepared.block().T[well_read], voom.loc[well_read, counts.columns], rtol=1e-8)
    assert_allclose(sample_quality(prepared)["depth"], counts.sum())


@pytest.mark.parametrize("kept", [1, 0.5, 0.1, 0.01])
def test_a_log_count_is_its_mean_after_thinning(kept):
    counts = np.unique(np.round(np.array([0, 0.3, 1, 2, 5, 30]) / kept))
    thinned = np.arange(counts.max() + 1)[:, None]
    expected = (stats.binom.pmf(thinned, counts, kept) * np.log2(thinned + 0.5)).sum(axis=0)
    values = Transform("counts", 0.5, common=1.0).analysed(counts[None].copy(), -np.log2([kept]))
    assert_allclose(values[0], expected, atol=0.06)


@pytest.mark.parametrize("ratio", [0.02, 50])
@pytest.mark.parametrize(("level", "dispersion"), [(5, 0.02), (0, 5)])
def test_a_group_without_reads_is_always_the_lower(prepare, counts, change, ratio, level, dispersion):
    values = counts(np.repeat([1, ratio], 10), level=level, dispersion=dispersion)
    values[:10, :200] = 0
    values[10:, 200:400] = 0
    prepared = prepare(values)
    changes = change(prepared.observations()[0])
    first, second = prepared.kept < 200, (prepared.kept >= 200) & (prepared.kept < 400)
    assert min(first.sum(), second.sum()) > 0
    assert changes[first].min() > 0 > changes[second].max()
    assert set(prepared.absent()[first]) == {"a"}


@pytest.mark.parametrize(("level", "dispersion"), [(3, 0.02), (0, 5)])
def test_depth_alone_moves_no_gene_however_low(prepare, counts, change, level, dispersion):
    prepared = prepare(counts(np.repeat([1, 0.1], 30), level=level, dispersion=dispersion))
    values = prepared.block()
    low = values.mean(axis=0) < np.median(values.mean(axis=0))
    welch = change(values) / np.sqrt((values[:30].var(axis=0, ddof=1) + values[30:].var(axis=0, ddof=1)) / 30)
    assert abs(change(values)[low].mean()) < 0.08
    assert np.mean(np.abs(welch) > 2.7) < 0.04


def test_sparse_features_are_tested(prepare, counts):
    values = counts(np.ones(40), level=-1, dispersion=5)
    prepared = prepare(values)
    assert prepared.decisions["normalisation"] == "total"
    assert len(prepared.kept) == np.count_nonzero(((values > 0).sum(axis=0) >= 5) & (values.sum(axis=0) >= 15))


def test_a_sample_without_reads_is_refused(prepare, counts):
    with pytest.raises(gs.InputError, match="No reads at all in sample 's1'"):
        prepare(counts([1, 0, 1, 1]))


@pytest.mark.parametrize("groups", [2, 6])
def test_empty_cells_are_all_found(prepare, counts, groups):
    values = counts(np.ones(12), level=0, dispersion=3)
    values[:, :groups] = 500 * (1 - np.eye(groups).repeat(12 // groups, axis=0))
    prepared = prepare(values, groups)
    expected = values.reshape(groups, 12 // groups, -1).sum(axis=1)[:, prepared.kept] == 0
    assert expected.sum() >= groups
    assert (prepared.empty_cells(prepared.grouping.members) == expected).all()
