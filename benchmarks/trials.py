"""What the benchmarks of the gene model share: experiments with a way to judge their lists, and the tools to run."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from functools import cache, reduce
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import helmert

import genesieve as gs

LEVEL = 0.05
THIN_CELLS = [1, 2, 6, 3, 5, 2, 4, 1, 6]
_LEAST_READS = 10  # in every sample, of the genes on which held-back samples are levelled


@dataclass(frozen=True)
class Trial:
    """An experiment. With neither `truth` nor `held_back`, nothing in it responds to the term."""

    values: np.ndarray  # samples x genes
    design: pd.DataFrame  # levels are numbered from 0, and the factors of interest are named a, b and c
    term: str | None = None  # whose list is judged; None is the overall list
    truth: np.ndarray | None = None  # by gene: whether it responds
    held_back: np.ndarray | None = None  # genes x cells: the means of other samples
    options: dict = field(default_factory=dict)

    @property
    def factors(self):
        return [name for name in "abc" if name in self.design]

    def basis(self, term):
        """Cells x degrees of freedom: orthonormal contrasts of a term, or of all cells."""
        counts = {name: self.design[name].nunique() for name in self.factors}
        if term is None:
            return helmert(np.prod(list(counts.values()))).T
        parts = [helmert(count, full=True).T for count in counts.values()]
        return reduce(np.kron, [p[:, 1:] if name in term else p[:, :1] for name, p in zip(counts, parts, strict=True)])

    def fit(self, **options):
        settings = {"model": "*".join(self.factors), **self.options, **options}
        return gs.asca(self.values, self.design, intervals="none", n_jobs=1, **settings)

    def ours(self):
        result = self.fit()
        selected = result.table["selected" if self.term is None else f"selected.{self.term}"].to_numpy()
        effects = None if self.held_back is None else result.means.to_numpy() @ self.basis(self.term)
        return self.scored(selected, effects) | {"any term": float(result.terms["p"].min() <= LEVEL)}

    def scored(self, selected, effects=None):
        """The list's `true` genes, and the share that is `wrong`.

        In held-back samples a gene is wrong if its effects there point away from `effects`. A false gene does so
        half of the time, so the genes that agree less those that do not count the true ones.
        """
        if self.held_back is None:
            true = 0 if self.truth is None else np.sum(selected & self.truth)
            return {"true": true, "wrong": (selected.sum() - true) / max(selected.sum(), 1)}
        products = np.nansum(effects * (self.held_back @ self.basis(self.term)), axis=1)[selected]
        return {"true": np.sign(products).sum(), "wrong": np.sum(products < 0) / max(selected.sum(), 1)}


@cache
def read(folder):
    """A study's samples x genes, and its sample sheet."""
    expression = gs.read(folder / "expression.csv.gz")
    sheet = pd.read_csv(folder / "design.csv", index_col=0).rename(index=str)
    return expression.to_numpy(), sheet.loc[expression.index].reset_index(drop=True)


def grid(replicates, **levels):
    """A design with so many levels of each factor, and one number of replicates or one for each cell."""
    cells = pd.MultiIndex.from_product([range(count) for count in levels.values()], names=list(levels))
    return cells.repeat(replicates).to_frame(index=False)


def rows_of(sheet, column, levels=None):
    """The rows of each level, without the replicates that a study's authors marked as bad."""
    sound = sheet[sheet["quality"] == "good"] if "quality" in sheet else sheet
    return [sound.index[sound[column] == level].to_numpy() for level in levels or sorted(sound[column].unique())]


def is_counts(values):
    return values.min() >= 0 and np.array_equal(values[0], values[0].round())


def cell_means(values, cells):
    """Genes x cells, for the rows of each cell. Counts are levelled and logged."""
    if is_counts(values):
        values = np.log2(values / _depths(values) + 0.5)
    return np.column_stack([values[rows].mean(axis=0) for rows in cells])


def _depths(counts):
    """Each sample's depth by its median gene."""
    common = counts[:, counts.min(axis=0) >= _LEAST_READS]
    logs = np.log(common)
    return np.exp(np.median(logs - logs.mean(axis=0), axis=1, keepdims=True))


def drawn(rng, values, cells, size, term=None, **levels):
    """`size` samples of each cell. The others are held back."""
    shuffled = [rng.permutation(rows) for rows in cells]
    taken = np.concatenate([rows[:size] for rows in shuffled])
    held_back = cell_means(values, [rows[size:] for rows in shuffled])
    return Trial(values[taken], grid(size, **(levels or {"a": len(cells)})), term, held_back=held_back)


def tissues(rng, data, count, genes):
    """Three cell lines of each of some of GDSC's tissues."""
    values, sheet = read(data / "gdsc")
    cells = rows_of(sheet, "tissue")
    return drawn(rng, some_genes(rng, values, genes), [cells[n] for n in rng.permutation(len(cells))[:count]], 3)


def one_group(rng, values, rows, sizes):
    """Samples of one group, dealt into groups of these sizes."""
    return Trial(values[rng.choice(rows, sum(sizes), replace=False)], grid(sizes, a=len(sizes)))


def equal_means(rng, values, cells, sizes, centre=np.mean):
    """Real groups, each with its own spread, moved to one mean or another `centre`."""
    parts = [
        values[rng.choice(rows, size, replace=False)] - centre(values[rows], axis=0)
        for rows, size in zip(cells, sizes, strict=True)
    ]
    return Trial(np.vstack(parts) + values.mean(axis=0), grid(sizes, a=len(sizes)))


def some_genes(rng, values, count):
    return values[:, rng.choice(values.shape[1], min(count, values.shape[1]), replace=False)]


def dealt(rng, values, samples, genes):
    """Some samples and genes of a real table, in random order, so that its own effects become noise."""
    return some_genes(rng, values[rng.choice(len(values), samples, replace=False)], genes)


def planted(rng, background, genes=4000, replicates=4, **options):
    """`simulate.factorial` on 3 x 3 cells, in Gaussian noise or in some genes of a real table."""
    noise = {"genes": genes} if background is None else {"background": dealt(rng, background, 9 * replicates, genes)}
    made = gs.simulate.factorial(replicates=replicates, seed=int(rng.integers(1 << 30)), **noise, **options)
    design = grid(replicates, a=3, b=3)
    return Trial(made.expression.to_numpy(), design, truth=made.truth.to_numpy(), options={"transform": "none"})


def shuffled_conditions(rng, values, sheet, term=None):
    """Some genes of the flu study, with its conditions dealt to the subjects at random."""
    subjects = pd.factorize(sheet["Subject"])[0]
    conditions = rng.permutation(np.arange(subjects.max() + 1) % 2)
    design = pd.DataFrame({"a": pd.factorize(sheet["Hours"], sort=True)[0], "b": conditions[subjects], "who": subjects})
    return Trial(some_genes(rng, values, 500), design, term, options={"subject": "who"})


def peers(trials, tools):
    """By tool, each trial's score. One R process serves them all."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(number)) for number in range(len(trials))]
        for path, trial in zip(paths, trials, strict=True):
            trial.values.astype(float).tofile(path)
            _model_matrix(trial).to_csv(f"{path}.csv", index=False)
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), ",".join(tools), *paths], check=True)
        pairs = list(zip(trials, paths, strict=True))
        return {tool: [_score(trial, Path(f"{path}.{tool}")) for trial, path in pairs] for tool in tools}


def _score(trial, path):
    if not path.exists():  # edgeR takes counts only
        return {"true": np.nan, "wrong": np.nan}
    found = np.fromfile(path).reshape(-1, trial.values.shape[1])
    return trial.scored(found[0] <= LEVEL, found[1:].T)


def _model_matrix(trial):
    """Columns for the judged term, which are named `tested`, after those of the rest of the model."""
    codes = trial.design[trial.factors].to_numpy().T
    cells = np.ravel_multi_index(codes, codes.max(axis=1) + 1)
    tested = trial.basis(trial.term)
    model = trial.options.get("model")
    rest = trial.basis(None) if model is None else np.hstack([trial.basis(term) for term in model.split("+")])
    rest = (rest - tested @ (tested.T @ rest))[cells]
    units = pd.get_dummies(trial.design["who"]) if "who" in trial.design else np.ones((len(cells), 1))
    axes, sizes, _ = np.linalg.svd(np.hstack([units, rest]).astype(float), full_matrices=False)
    rest = pd.DataFrame(axes[:, sizes > 1e-8]).add_prefix("rest")
    return rest.join(pd.DataFrame(tested[cells]).add_prefix("tested"))


def worded(mean_score):
    return f"{mean_score['true']:,.0f} ({mean_score['wrong']:.1%})"


def main(usage, *jobs):
    """Run the jobs that the command line names after the data folder, or all."""
    if len(sys.argv) < 2:
        sys.exit(usage)
    for job in jobs:
        if job.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            job(Path(sys.argv[1]))
