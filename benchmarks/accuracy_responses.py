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

GENES, DECOYS = 6000, 2000  # the last genes are shuffled one by one, and so are related to nothing
PLANTED_RUNS, NULL_RUNS, ERROR_RUNS = 20, 100, 300


@dataclass(frozen=True)
class Scenario:
    active: int = 0
    share: float = 0.0  # of the responses' variance that the genes explain
    responses: int = 100
    reach: float = 1.0  # the share of the responses that a gene acts on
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
    slopes *= rng.uniform(0.5, 1.5, slopes.shape) * (rng.random(slopes.shape) < scenario.reach)
    signal = x[:, : scenario.active] @ slopes
    return x, y + signal / signal.std() * np.sqrt(scenario.share / (1 - scenario.share))


def ours(job, x, y, **options):
    return np.flatnonzero(job(x, y, n_jobs=1, **options).table["selected"])


def with_stand_ins(x, y):
    table = gs.pva(x, y, n_jobs=1).table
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
    x, options = np.asfortranarray(x), {"progress_bar": False, "lmda_path_size": 20}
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
        "PVA, permutation, SNR": partial(ours, gs.pva, statistic="snr"),
        "PVA on the mean response": lambda x, y: ours(gs.pva, x, y.mean(axis=1, keepdims=True)),
        "PVA, noise band": partial(ours, gs.pva, rule="noise-band"),
    }
    for rule in ("fdr", "elbow"):
        for score in ("pii", "snr", "lms"):
            found[f"screen, {rule}, {score.upper()}"] = partial(ours, gs.screen, rule=rule, statistic=score)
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


def errors(expression, drugs, tissue):
    """The share of runs in which the defaults select more genes than were planted."""
    codes = pd.factorize(tissue)[0]

    def shared_gaps(x, y, rng):
        missing = rng.uniform(0, 0.5, (len(x), 1))
        return *(np.where(rng.random(table.shape) < missing, np.nan, table) for table in (x, y)), None

    def by_tissue(x, y, rng):
        spread, shift = rng.uniform(0.5, 2, (codes.max() + 1, 1)), rng.normal(0, 2, (codes.max() + 1, y.shape[1]))
        return x, y * spread[codes] + shift[codes], tissue.to_numpy(object)[:, None]

    def ceiling(x, y, _):
        return x, np.minimum(y, np.quantile(y, 0.4, axis=0)), None

    def scattered_gaps(x, y, rng):
        return *(np.where(rng.random(table.shape) < 0.1, np.nan, table) for table in (x, y)), None

    def plain(x, y, _):
        return x, y, None

    many, strong = Scenario(responses=40), Scenario(3, 0.75, responses=40)
    outlier = Scenario(responses=40, noise="outlier")
    kinds = {
        "40 responses": (many, plain),
        "1 response": (Scenario(responses=1), plain),
        "the first sample outlying": (outlier, plain),
        "60% of values at a ceiling": (many, ceiling),
        "gaps in the same samples of both tables": (many, shared_gaps),
        "counts": (many, lambda x, y, rng: (rng.poisson(100 * 1.5**x * rng.uniform(0.3, 3, (len(x), 1))), y, None)),
        "tissue as a covariate": (many, by_tissue),
        "10 numeric covariates": (many, lambda x, y, rng: (x, y, rng.standard_normal((len(x), 10)))),
        "after 3 true genes, 5 responses": (Scenario(3, 0.85, responses=5), plain),
        "after 3 true genes, 40 responses": (strong, plain),
        "after 3 true genes, with ceilings": (strong, ceiling),
        "after 3 true genes, with gaps": (strong, scattered_gaps),
        "a random sample outlying": (outlier, lambda x, y, rng: (x, rng.permutation(y), None)),
    }
    for number, (name, (scenario, change)) in enumerate(kinds.items()):
        planted = scenario.active
        wrong = dict.fromkeys([gs.pva] if planted else [gs.pva, gs.screen], 0)
        for run in range(ERROR_RUNS):
            rng = np.random.default_rng([len(SCENARIOS) + number, run])
            x, y, covariates = change(*draw(expression, drugs, scenario, rng, genes=1500), rng)
            for job in wrong:
                wrong[job] += len(ours(job, x, y, covariates=covariates, shuffles=99, seed=run)) > planted
        print(name, *(f"{job.__name__} {count / ERROR_RUNS:.1%}" for job, count in wrong.items()), sep="\t", flush=True)


def abcb1(expression, drugs, tissue):
    probes = ["209993_at", "209994_s_at"]
    for covariates in (None, tissue.to_frame()):
        screened, short = (job(expression, drugs, covariates=covariates) for job in (gs.screen, gs.pva))
        ranks = screened.table[["pii", "snr", "lms"]].rank(ascending=False).loc[probes]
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
