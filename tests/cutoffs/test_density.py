import numpy as np
import pytest

from genesieve.cutoffs.bandwidths import BANDWIDTHS, bandwidth
from genesieve.cutoffs.density import KERNELS, densities


@pytest.mark.parametrize("rule", BANDWIDTHS)
def test_bandwidths_match_r(from_r, rule):
    assert bandwidth(from_r["values"], rule) == pytest.approx(from_r["bandwidths"][rule], rel=1e-6, abs=0)


@pytest.mark.parametrize("kernel", KERNELS)
def test_densities_match_r(from_r, kernel):
    ((grid, density),) = densities(from_r["values"], 1.5 * from_r["bandwidths"]["nrd0"], [kernel])
    np.testing.assert_allclose(grid[::7], from_r["grid"], rtol=1e-9)
    np.testing.assert_allclose(density[::7], from_r["densities"][kernel], atol=1e-9 * density.max(), rtol=0)


@pytest.mark.parametrize("rule", BANDWIDTHS)
@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_a_bandwidth_follows_the_unit(rule, unit):
    values = np.random.default_rng(0).gamma(2, size=300)
    assert bandwidth(values * unit, rule) / unit == pytest.approx(bandwidth(values, rule))


@pytest.mark.parametrize("rule", BANDWIDTHS)
@pytest.mark.parametrize("values", [[1.0, 2.0], [0.0] * 99 + [1.0]], ids=["two values", "equal quartiles"])
def test_every_rule_gives_a_width_where_values_are_few_or_tied(rule, values):
    assert 0 < bandwidth(np.array(values), rule) < 2
