"""Seeded null runs. At a level of 0.2, 100 runs tell a broken rule from chance: 31 or more happen 6 times in 1,000."""

import numpy as np
import pytest

import genesieve as gs

SAMPLES, RUNS, LEVEL, MOST = 30, 100, 0.2, 30


def noise(rng, responses=12):
    """Correlated genes, a third of which stand out in one sample, and correlated responses with a noisy sample."""
    x = rng.standard_normal((SAMPLES, 90)) + rng.standard_normal((SAMPLES, 2)) @ rng.standard_normal((2, 90))
    x[:, -SAMPLES:] += 40 * np.eye(SAMPLES)
    y = rng.standard_normal((SAMPLES, responses)) + rng.standard_normal((SAMPLES, 1))
    y[0] *= 3
    return x, y


def plain(rng):
    return *noise(rng, 40), {}


def one_response(rng):
    return *noise(rng, 1), {}


def mutations_and_a_rare_outcome(rng):
    return (rng.random((SAMPLES, 300)) < 0.12) * 1.0, (rng.permutation(SAMPLES) < 6)[:, None] * 1.0, {}


def gaps_in_the_same_samples(rng):
    x, y = (rng.standard_normal((SAMPLES, count)) for count in (90, 12))
    x[:14, :60] = y[:14, :10] = np.nan
    return x, y, {}


def ceilings(rng):
    x, y = noise(rng)
    return x, np.minimum(y, np.quantile(y, 0.4, axis=0)), {}


def counts_at_depths_that_follow_the_responses(rng):
    y = rng.standard_normal((SAMPLES, 12)) + rng.standard_normal((SAMPLES, 1))
    return rng.poisson(np.exp(0.5 * y[:, :1]) * rng.gamma(10, 50, (SAMPLES, 90))), y, {}


def tissues_that_differ_in_mean_and_spread(rng):
    tissue = np.arange(SAMPLES) % 3
    x, y = (
        (rng.standard_normal((SAMPLES, count)) * (1 + tissue[:, None]) + 3 * rng.standard_normal((3, count))[tissue])
        for count in (90, 12)
    )
    return x, y, {"covariates": tissue[:, None]}


def numeric_covariates(rng):
    return *noise(rng, 40), {"covariates": rng.standard_normal((SAMPLES, 5))}


def selections(job, make, **options):
    for run in range(RUNS):
        x, y, more = make(np.random.default_rng(run))
        yield job(x, y, level=LEVEL, shuffles=19, seed=run, n_jobs=1, **more, **options).selected


@pytest.mark.parametrize(
    ("job", "make", "statistic"),
    [
        (gs.pva, plain, "pii"),
        (gs.pva, one_response, "snr"),
        (gs.pva, ceilings, "pii"),
        (gs.pva, numeric_covariates, "pii"),
        (gs.screen, plain, "snr"),
        (gs.screen, mutations_and_a_rare_outcome, "pii"),
        (gs.screen, ceilings, "lms"),
        (gs.screen, gaps_in_the_same_samples, "pii"),
        (gs.screen, counts_at_depths_that_follow_the_responses, "pii"),
        (gs.screen, tissues_that_differ_in_mean_and_spread, "pii"),
        (gs.screen, numeric_covariates, "pii"),
    ],
)
def test_noise_selects_nothing(job, make, statistic):
    assert sum(map(bool, selections(job, make, statistic=statistic))) <= MOST


def test_pva_stops_when_nothing_is_left():
    def three_genes(rng):
        x, y = noise(rng)
        return x, y + x[:, :3] @ rng.choice([-2, 2], (3, 12)), {}

    lists = [set(selected) for selected in selections(gs.pva, three_genes)]
    assert sum(genes >= {"0", "1", "2"} for genes in lists) >= 90
    assert sum(len(genes) > 3 for genes in lists) <= MOST


def test_values_completed_beyond_a_ceiling_do_not_confirm_an_idle_gene():
    """A gene that stands out in one sample can fit any values there that lie at the ceiling."""
    least = []
    for run in range(12):
        rng = np.random.default_rng(run)
        x = rng.standard_t(2, (50, 300))
        y = x[:, :3] / x[:, :3].std(axis=0) @ rng.standard_normal((3, 30)) + rng.standard_normal((50, 30))
        steps = gs.pva(x, np.minimum(y, np.quantile(y, 0.4, axis=0)), level=0.5, shuffles=19, transform="none").steps
        least.append(steps.loc[steps["gene"].astype(int) > 2, "p"].min())
    assert 1e-3 < np.nanmin(least) <= 0.5


@pytest.mark.parametrize("flaw", ["ceiling", "floor", "gaps in the gene"])
def test_a_correlate_is_not_chosen_for_mending_a_true_genes_fit(flaw):
    lists = []
    for run in range(10):
        rng = np.random.default_rng(run)
        x = rng.standard_normal((80, 50))
        y = x[:, :1] + 0.4 * rng.standard_normal((80, 10))
        if flaw == "gaps in the gene":
            x[:8, 1] += 2 * x[:8, 0]
            x[:8, 0] = np.nan
        else:
            x[:, 1] += 1.5 * np.abs(x[:, 0])
            y = np.minimum(y, 0) if flaw == "ceiling" else np.maximum(y, 0)
        lists.append(gs.pva(x, y, shuffles=39).selected)
    assert lists.count(["0"]) >= 8


@pytest.mark.parametrize("statistic", ["pii", "snr", "lms"])
def test_screens_hold_their_false_discovery_rate(statistic):
    false, found = [], []
    for run in range(15):
        rng = np.random.default_rng(run)
        cause, x = rng.standard_normal((SAMPLES, 1)), rng.standard_normal((SAMPLES, 500))
        x[:, :100] += 1.5 * cause
        y = cause * rng.standard_normal(8) + rng.standard_normal((SAMPLES, 8))
        genes = np.array(gs.screen(x, y, statistic=statistic, level=0.1, shuffles=39).selected, int)
        false.append(np.sum(genes >= 100) / max(len(genes), 1))
        found.append(np.sum(genes < 100))
    assert np.mean(false) <= 0.11
    assert np.mean(found) >= (30 if statistic == "snr" else 80)


@pytest.mark.parametrize("job", [gs.pva, gs.screen])
def test_a_noisy_sample_hides_no_gene(job):
    rng = np.random.default_rng(0)
    x, y = noise(rng, 60)
    y[0] *= 2
    x[:, 0] = rng.standard_normal(SAMPLES)
    assert job(x, y + x[:, :1] * rng.choice([-0.6, 0.6], 60)).selected == ["0"]
