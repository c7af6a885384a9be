import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from genesieve import InputError
from genesieve.metrics import score, specificity_at

TRUTH = pd.Series([True, True, True, False, False, False, False], list("abcdefg"))


@given(st.integers(0, 10**6))
def test_rates_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, selected = rng.permuted(np.arange(60) < rng.integers(1, 60, (2, 1)), axis=1)
    found = score(selected, truth)
    assert [found.tn, found.fp, found.fn, found.tp] == list(oracle.confusion_matrix(truth, selected).ravel())
    assert found.mcc == pytest.approx(oracle.matthews_corrcoef(truth, selected))
    assert found.f1 == pytest.approx(oracle.f1_score(truth, selected))
    assert found.sensitivity == pytest.approx(oracle.recall_score(truth, selected))
    assert found.specificity == pytest.approx(oracle.recall_score(~truth, ~selected))
    assert found.fpr == pytest.approx(1 - found.specificity)
    assert found.fdp == pytest.approx(1 - oracle.precision_score(truth, selected))


def test_ids_and_labelled_flags_in_any_order_give_one_score():
    flags = pd.Series(TRUTH.index.isin(["a", "b", "g"]), TRUTH.index)
    expected = score(flags.to_numpy(), TRUTH.to_numpy())
    assert (expected.tp, expected.fp, expected.fn, expected.tn) == (2, 1, 1, 3)
    assert score(["g", "a", "b"], TRUTH) == score({"g", "a", "b"}, TRUTH) == expected
    assert score(flags.iloc[[3, 0, 6, 2, 1, 5, 4]], TRUTH) == expected
    assert score(["6", "0", "1"], TRUTH.to_numpy()) == expected


def test_an_empty_list_makes_no_false_discovery():
    found = score([], TRUTH)
    assert (found.mcc, found.fdp, found.f1, found.specificity) == (0, 0, 0, 1)
    assert math.isnan(score([], TRUTH & False).sensitivity)


def test_counts_of_millions_do_not_overflow():
    truth = np.arange(4_000_000) % 2 == 0
    assert score(truth, truth).mcc == pytest.approx(1)


@given(st.integers(0, 10**6))
def test_specificity_at_a_sensitivity_is_the_first_point_of_the_roc_curve_to_reach_it(seed):
    rng = np.random.default_rng(seed)
    truth = np.arange(300) < 100
    scores = np.round(rng.normal(truth, 1), 1)  # with ties
    fpr, tpr, _ = oracle.roc_curve(truth, scores, drop_intermediate=False)
    wanted = [0.07, 0.1, 0.555, 1]
    assert specificity_at(scores, truth, wanted) == pytest.approx([1 - fpr[np.argmax(tpr >= s)] for s in wanted])


def test_a_gene_without_a_score_ranks_last():
    scores = pd.Series([5, 3, np.nan, 4, 1, 0, np.nan], TRUTH.index)[::-1]
    assert specificity_at(scores, TRUTH, [1 / 3, 2 / 3, 1]) == pytest.approx([1, 0.75, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: score(["a", "z"], TRUTH), "no gene 'z'"),
        (lambda: score("a", TRUTH), "list of ids"),
        (lambda: score(["a"], ["a", "b"]), "True or False"),
        (lambda: score([True], TRUTH), "1 values and truth 7"),
        (lambda: score(["a"], TRUTH.rename({"b": "a"})), "more than once"),
        (lambda: specificity_at(range(7), TRUTH, [0]), "above 0"),
        (lambda: specificity_at(range(7), TRUTH & False, [1]), "both active and inactive"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
