import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.cutoffs import elbow


@given(st.integers(0, 10**6), st.integers(30, 500))
def test_the_elbow_is_the_point_farthest_below_the_chord(seed, size):
    scores = np.random.default_rng(seed).lognormal(size=size)
    curve = np.sort(scores)[::-1]
    points = np.column_stack([np.arange(size), curve - curve[0]])
    along = points[-1] / np.linalg.norm(points[-1])
    offsets = points - np.outer(points @ along, along)
    assert elbow(scores) == curve[np.argmax(np.linalg.norm(offsets, axis=1) * (offsets[:, 1] < 0))]


def test_a_tail_that_drops_is_not_taken_for_the_elbow():
    scores = np.r_[np.linspace(10, 6.1, 5), np.linspace(6, 5.9, 200), -1]
    assert np.count_nonzero(scores > elbow(scores)) == 5


@pytest.mark.parametrize("scores", [[], [1.0], [2.0] * 9, np.linspace(0.1, 0.7, 50), np.sqrt(np.arange(50))])
def test_a_curve_with_no_point_below_its_chord_keeps_nothing(scores):
    assert not (np.array(scores) > elbow(np.array(scores))).any()


def test_scores_that_are_not_finite_take_no_part():
    assert elbow(np.array([np.nan, 9, np.inf, 2, 1.5, -np.inf, 1])) == 2
