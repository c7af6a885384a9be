import numpy as np
import pandas as pd
import pytest

import genesieve as gs


def test_panels_plant_each_scores_top_genes_at_a_fixed_specificity(planted):
    x, y, _ = planted()
    result = gs.validate_screen(x, y, active=(3, 10), resamples=20)
    table = gs.screen(x, y, rule="elbow").table
    for score in ("pii", "snr", "lms"):
        assert result.planted[score].tolist() == table[score].nlargest(10).index.tolist()
    runs = result.runs
    assert len(runs) == 3 * 2 * 20 * 3
    np.testing.assert_allclose(runs["specificity"], 1 - runs["active"] / (200 - runs["active"]))
    # Of ten planted genes only three have real slopes.
    sensitivity = runs.groupby("active")["sensitivity"].mean()
    assert sensitivity[3] > 0.95
    assert 0.3 <= sensitivity[10] < 0.9
    assert result.best.upper() in result.summary()


def test_longer_lists_find_no_fewer_genes(planted):
    x, y, _ = planted(noise=3)
    short, long = (gs.validate_screen(x, y, active=8, resamples=10, false_genes=count).runs for count in (1, 50))
    assert (long["sensitivity"] >= short["sensitivity"]).all()
    assert long["sensitivity"].mean() > short["sensitivity"].mean()


def test_workers_change_nothing_even_with_gaps_and_covariates(planted):
    x, y, _ = planted(noise=3)
    y.iloc[:4, :3] = np.nan
    options = {"active": 5, "resamples": 60, "covariates": pd.DataFrame({"batch": ["a", "b"] * 20}, x.index)}
    pd.testing.assert_frame_equal(*(gs.validate_screen(x, y, n_jobs=jobs, **options).runs for jobs in (1, 2)))


def test_more_genes_than_the_samples_can_fit_are_refused(planted):
    with pytest.raises(gs.InputError, match="active=30 is too many: 20 samples can fit at most 18"):
        gs.validate_screen(*planted(samples=20)[:2])
