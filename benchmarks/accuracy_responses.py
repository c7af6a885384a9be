"""How well each rule, and each other tool that is installed, finds genes planted in the NCI-60 data.

python benchmarks/accuracy_responses.py ../shared/data/nci60 [rules|errors|abcb1]
"""

import sys
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import betainc
from scipy.stats import false_discovery_control

import genesieve as gs

GENES = 6000
DECOYS = 2000  # the last genes are shuffled one by one, and so are related to nothing
PLANTED_RUNS = 20
NULL_RUNS = 100
ERROR_RUNS = 200


@dataclass(frozen=True)
class Scenario:
    active: int = 0
    share: float = 0.0  # of the responses' variance that the genes explain
    responses: int = 100
    reach: float = 1.0  # the share of the responses that a gene acts on; at least one
    alike: bool = False  # a gene moves all responses by the same amount
    noise: str = "drugs"  # or "gaussian", or "outlier" for drugs with one sample three times as noisy


SCENARIOS = {
    "nothing": Scenario(),
    "5 genes": Scenario(5, 0.25),
    "15 genes": Scenario(15, 0.6),
    "narrow": Scenario(5, 0.2, reach=0.1),
    "outlier": Scenario(5, 0.25, noise="outlier"),
    "1 response": Scenario(3, 0.75, responses=1),
    "alike": Scenario(3, 0.5, alike=True),
    "Gaussian": Scenario(5, 0.07, noise="gaussian"),
    "60 genes": Scenario(60, 0.8),
    "one drug each": Scenario(3, 0.03, reach=0),
}


def standard(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def draw(expression, drugs, scenario, rng, genes=GENES):
    """Real genes, the first of them active, against real drugs whose samples are shuffled."""
    x = standard(expression[:, rng.choice(expression.shape[1], genes, replace=False)])
    x[:, GENES - DECOYS :] = rng.permuted(x[:, GENES - DECOYS :], axis=0)
    y = standard(rng.permutation(drugs)[:, rng.choice(drugs.shape[1], scenario.responses, replace=False)])
    if scenario.noise == "gaussian":
        y = rng.standard_normal(y.shape)
    if scenario.noise == "outlier":
        y[0] *= 3
    if not scenario.active:
        return x, y
    slopes = rng.choice([-1.0, 1.0], (scenario.active, 1 if scenario.alike else scenario.responses))
    slopes *= rng.uniform(0.5, 1.5, slopes.shape)
    lots = rng.random(slopes.shape)
    slopes *= lots <= np.maximum(scenario.reach, lots.min(axis=1, keepdims=True))
    signal = x[:, : scenario.active] @ slopes
    return x, y + signal / signal.std() * np.sqrt(scenario.share / (1 - scenario.share))


def ours(job, x, y, **options):
    return np.flatnonzero(
        job(x, y, n_jobs=1, **({"shuffles": 99} if "rule" not in options else {}) | options).table["selected"]
    )


def with_stand_ins(x, y):
    table = gs.pva(x, y, shuffles=99, n_jobs=1).table
    return np.flatnonzero(table["selected"] | table["stands_in_for"].notna())


def correlations(x, y):
    """Every gene against every response, with Benjamini-Hochberg over the pairs."""
    r = x.T @ standard(y) / len(x)
    q = false_discovery_control(betainc((len(x) - 2) / 2, 0.5, 1 - r * r).ravel())
    return np.flatnonzero((q.reshape(r.shape) <= 0.05).any(axis=1))


def lasso(x, y):
    """The group lasso at the least error of 5 folds, on the responses' singular vectors."""
    import adelie

    vectors, sizes, _ = np.linalg.svd(standard(y), full_matrices=False)
    family = adelie.glm.multigaussian(np.ascontiguousarray(vectors * sizes))
    x = np.asfortranarray(x)
    options = {"progress_bar": False, "lmda_path_size": 20}
    folds = adelie.cv_grpnet(x, family, n_folds=5, seed=0, **options)
    path = adelie.grpnet(x, family, lmda_path=folds.lmdas[: folds.best_idx + 1], early_exit=False, **options)
    return np.unique(path.betas[-1].nonzero()[1] // len(sizes))


def best_subset(x, y):
    from abess.linear import LinearRegression, MultiTaskRegression

    model, y = (MultiTaskRegression, y) if y.shape[1] > 1 else (LinearRegression, y[:, 0])
    slopes = model(support_size=range(21), cv=5).fit(x, standard(y)).coef_
    return np.flatnonzero(slopes.reshape(x.shape[1], -1).any(axis=1))


def methods():
    found = {
        "PVA, permutation": partial(ours, gs.pva),
        "PVA, permutation, with stand-ins": with_stand_ins,
        "PVA, noise band": partial(ours, gs.pva, rule="noise-band"),
    }
    found["screen, fdr"] = partial(ours, gs.screen)
    found["screen, elbow"] = partial(ours, gs.screen, rule="elbow")
    found["correlations, BH"] = correlations
    return found | {name: tool for name, tool in (("adelie", lasso), ("abess", best_subset)) if find_spec(name)}


def rules(expression, drugs, _):
    rows = []
    for number, (name, scenario) in enumerate(SCENARIOS.items()):
        runs = PLANTED_RUNS if scenario.active else NULL_RUNS
        for run in range(runs):
            x, y = draw(expression, drugs, scenario, np.random.default_rng([number, run]))
            for method, select in methods().items():
                if select in (lasso, best_subset) and 2 * run >= runs:  # these two are slow
                    continue
                genes = select(x, y)
                score = gs.metrics.score(genes, np.arange(GENES) < scenario.active)
                decoys = np.sum(genes >= GENES - DECOYS) / max(len(genes), 1)
                rows.append((name, method, len(genes) > 0, len(genes), score.sensitivity, score.f1, decoys))
    measures = ["any gene", "list size", "sensitivity", "F1", "decoys"]
    means = pd.DataFrame(rows, columns=["scenario", "method", *measures]).groupby(["method", "scenario"]).mean()
    for measure in measures:
        print(f"\n{measure}\n{means[measure].unstack().loc[list(methods()), list(SCENARIOS)].round(2).to_string()}")


def error_cases(tissue):
    """By name: a scenario, and what turns its draw into the analysis's tables and options."""
    codes = pd.factorize(tissue)[0]

    def shared_gaps(x, y, rng):
        missing = rng.uniform(0, 0.5, (len(x), 1))
        return *(np.where(rng.random(table.shape) < missing, np.nan, table) for table in (x, y)), {}

    def by_tissue(x, y, rng):
        spread = rng.uniform(0.5, 2, (codes.max() + 1, 1))
        shift = rng.normal(0, 2, (codes.max() + 1, y.shape[1]))
        return x, y * spread[codes] + shift[codes], {"covariates": tissue.to_numpy(object)[:, None]}

    def ceiling(x, y, _):
        return x, np.minimum(y, np.quantile(y, 0.4, axis=0)), {}

    def scattered_gaps(x, y, rng):
        return *(np.where(rng.random(table.shape) < 0.1, np.nan, table) for table in (x, y)), {}

    def outlying_in_both(x, y, rng):
        scale = np.where(np.arange(len(x)) == rng.integers(len(x)), 4, 1)[:, None]
        return x * scale, y * scale, {}

    def rare(x, y, _):
        return (x > 1.5) * 1.0, (y.argsort(axis=0).argsort(axis=0) < 9) * 1.0, {}

    def visits(x, y, rng):
        """Real lines as 15 people, each with a drift of their own over four visits."""
        person = np.arange(60) // 4
        drift = (np.arange(60) % 4 - 1.5)[:, None]
        x, y = (t[person] + 0.4 * drift * t[15 + person] + 0.5 * t[rng.permutation(60) % len(t)] for t in (x, y))
        return x + 0.3 * rng.standard_normal(x.shape), y, {"subject": person}

    def plain(x, y, _):
        return x, y, {}

    many = Scenario(responses=40)
    one = Scenario(responses=1)
    strong = Scenario(3, 0.75, responses=40)
    outlier = Scenario(responses=40, noise="outlier")
    return {
        "40 responses": (many, plain),
        "1 response": (one, plain),
        "1 yes/no response, 0/1 genes": (one, rare),
        "MCF7 three times as noisy": (outlier, plain),
        "a random sample three times as noisy": (outlier, lambda x, y, rng: (x, rng.permutation(y), {})),
        "a sample outlying in both tables": (many, outlying_in_both),
        "60% of values at a ceiling": (many, ceiling),
        "gaps in the same samples of both tables": (many, shared_gaps),
        "counts": (many, lambda x, y, rng: (rng.poisson(100 * 1.5**x * rng.uniform(0.3, 3, (len(x), 1))), y, {})),
        "tissue as a covariate": (many, by_tissue),
        "10 numeric covariates": (many, lambda x, y, rng: (x, y, {"covariates": rng.standard_normal((len(x), 10))})),
        "repeated visits": (many, visits),
        "after 3 true genes, 5 responses": (Scenario(3, 0.85, responses=5), plain),
        "after 3 true genes, 40 responses": (strong, plain),
        "after 3 true genes, with ceilings": (strong, ceiling),
        "after 3 true genes, with gaps": (strong, scattered_gaps),
    }


def error_rates(expression, drugs, case, jobs, runs=ERROR_RUNS):
    """For each job, the share of runs that select more genes than were planted; for `screen` also any pair."""
    scenario, change = case
    wrong = []
    for run in range(runs):
        rng = np.random.default_rng([10, run])
        x, y, options = change(*draw(expression, drugs, scenario, rng, genes=1500), rng)
        results = {job.__name__: job(x, y, shuffles=99, seed=run, n_jobs=1, **options) for job in jobs}
        wrong.append({name: len(result.selected) > scenario.active for name, result in results.items()})
        if "screen" in results:
            wrong[-1]["pairs"] = results["screen"].pairs["selected"].any()
    return pd.DataFrame(wrong).mean()


def errors(expression, drugs, tissue):
    for name, case in error_cases(tissue).items():
        rates = error_rates(expression, drugs, case, [gs.pva] if case[0].active else [gs.pva, gs.screen])
        print(name, *(f"{job} {rate:.1%}" for job, rate in rates.items()), sep="\t", flush=True)


def abcb1(expression, drugs, tissue):
    probes = ["209993_at", "209994_s_at"]
    for covariates in (None, tissue.to_frame()):
        screened, short = (job(expression, drugs, covariates=covariates) for job in (gs.screen, gs.pva))
        ranks = screened.table[["evidence", "pii", "snr", "lms"]].rank(ascending=False).loc[probes]
        print("\nwithout" if covariates is None else "\nwith", "tissue:", len(screened.selected), len(short.selected))
        print(ranks.join(screened.table["q"]).join(short.table[["step", "stands_in_for", "top_slope"]]).to_string())


def main(folder, job="rules"):
    expression, drugs, design = (
        pd.read_csv(Path(folder) / name, index_col=0) for name in ("expression.csv.gz", "responses.csv", "design.csv")
    )
    expression, tissue = expression.T.loc[drugs.index], design["tissue"].loc[drugs.index]
    if job == "abcb1":
        abcb1(expression, drugs, tissue)
    else:
        {"rules": rules, "errors": errors}[job](expression.to_numpy(), drugs.dropna(axis=1).to_numpy(), tissue)


if __name__ == "__main__":
    main(*sys.argv[1:])
