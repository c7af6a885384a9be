import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from genesieve.factorial.genes.lists import f_tail, q_values, whole_p


@given(df=st.integers(1, 60), residual_df=st.floats(0.7, 3000), largest=st.floats(-2, 30))
def test_the_tail_of_f_is_scipys_for_enough_genes_to_be_tabulated(df, residual_df, largest):
    f = np.r_[0, np.logspace(-6, largest, 6000)]
    expected = stats.f.sf(f, df, residual_df)
    found = f_tail(f, np.array([float(df)]), np.array([residual_df]))
    resolved = expected > 1e-250
    np.testing.assert_allclose(found[resolved], expected[resolved], rtol=1e-3)
    assert ((found[~resolved] > 0) & (found[~resolved] < 1e-249)).all()


@given(seed=st.integers(0, 10_000), power=st.floats(1, 8), independent=st.floats(1, 1000))
def test_q_rises_with_p_and_ignores_genes_without_a_test(seed, power, independent):
    p = np.sort(np.random.default_rng(seed).random(300) ** power)
    whole = whole_p(p, p, independent, 10)
    q = q_values(p, independent, whole)
    assert (np.diff(q) >= 0).all()
    assert (np.maximum(p, whole) <= q).all()
    assert (q <= np.maximum(stats.false_discovery_control(p), whole) * 1.001).all()
    assert whole_p(np.r_[np.nan, p], np.r_[p, np.nan], independent, 10) == whole
    np.testing.assert_array_equal(q_values(np.r_[np.nan, p], independent, whole), np.r_[np.nan, q])
