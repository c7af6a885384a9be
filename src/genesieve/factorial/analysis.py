"""`asca`: from tables and a formula to a result."""

from collections.abc import Mapping, Sequence
from typing import Any

from genesieve.enrichment.designs import fit_sets
from genesieve.enrichment.reading import GeneSets, read_gene_sets
from genesieve.errors import InputError, check_choice, check_count
from genesieve.factorial.bootstrap import RESAMPLES, standard_errors
from genesieve.factorial.comparisons.geometry import geometry_of
from genesieve.factorial.comparisons.planning import Planner
from genesieve.factorial.comparisons.request import check_min_change
from genesieve.factorial.comparisons.statistics import exceeding
from genesieve.factorial.decomposition import decompose, requested_components, score_columns
from genesieve.factorial.estimates import estimates_of
from genesieve.factorial.genes.fitting import fit_strata
from genesieve.factorial.genes.judging import run_gene_tests
from genesieve.factorial.genes.notes import findings, model_notes, weights_by_sample
from genesieve.factorial.model.curves import Smooth, requested_curves
from genesieve.factorial.model.design import build_design, columns_used
from genesieve.factorial.model.fit import SCALES, fit_genes
from genesieve.factorial.model.subjects import refuse_restarting_ids, restarting_block_notes
from genesieve.factorial.result import PER_TERM, AscaResult
from genesieve.factorial.rules import NO_CONTROL, Level, Rule, choose
from genesieve.factorial.selection import find_limits, select_genes
from genesieve.factorial.shuffles import SHUFFLES, held_limits
from genesieve.factorial.tables import sample_sheet, score_table, scree_table, term_table
from genesieve.labels import label_column
from genesieve.prepare import measurements, sample_quality
from genesieve.resampling import one_blas_thread, workers
from genesieve.tables import Data, SampleMap, join_tables

INTERVALS = ("scores", "all", "none")
_MOST_SHUFFLES = 100_000


def asca(
    expression: Data,
    design: Data = None,
    model: str | None = None,
    *,
    rule: Rule = "fdr",
    level: Level = None,
    components: int | Mapping[str, int] | None = None,
    subject: str | None = None,
    blocks: str | Sequence[str] = (),
    numeric: str | Sequence[str] = (),
    smooth: Smooth = None,
    scale: str = "none",
    intervals: str = "scores",
    shuffles: int | None = None,
    reference: Mapping[str, object] | None = None,
    contrasts: str | Sequence[str] = (),
    min_change: float = 0.0,
    gene_sets: GeneSets = None,
    transform: str = "auto",
    normalise: Any = "auto",
    zeros: str = "auto",
    replicates: Any = None,
    sample_map: SampleMap | None = None,
    annotation: Data = None,
    label: str | None = None,
    layer: str | None = None,
    join: str = "name",
    seed: int = 0,
    n_jobs: int = -1,
) -> AscaResult:
    """Find the genes that respond to the factors of an experiment, and the patterns that they follow.

    Parameters
    ----------
    expression : path, DataFrame, AnnData or array
        Genes and samples, in either orientation. An array is samples x genes. Gaps are allowed.
    design : path or DataFrame
        A row for each sample. An AnnData needs none: `asca(adata, "time * group")` takes it from `.obs`.
    model : str
        Columns of the design joined by +, * and :, as in "time * group".
    rule : str, MinAS or a pair of these
        "fdr" holds the false-discovery rate. The published rules hold none: "gamma", "minas", "shuffle-per-gene",
        "shuffle-samples" and "shuffle-genes" for leverage; "gamma", "minas", "box" and "jackson-mudholkar" for SPE.
    level : float or a pair of these, optional
        The rule's level: by default 0.05 for "fdr", 0.03 for "box" and otherwise 0.01.
    components : int or dict, optional
        How many components to keep, for all terms or by term.
    subject : str, optional
        The column that names repeatedly measured subjects. Where ids restart in each group: "group:mouse".
    blocks : str or list of str
        Columns to remove and not report on, such as batches.
    numeric : str or list of str
        Columns that are measurements, and get a slope. All others are factors.
    smooth : str, list of str or dict, optional
        A time or dose to fit as a curve, or its degrees of freedom by name: {"time": 4}.
    scale : {"none", "unit", "pareto", "residual"}
        How genes are scaled for the components. No p-value depends on it.
    intervals : {"scores", "all", "none"}
        What gets bootstrap intervals; "all" adds the loadings.
    shuffles : int, optional
        The refits of a published shuffle rule; by default 100.
    reference : dict, optional
        By factor, the level that contrasts are made against.
    contrasts : str or list of str
        Comparisons to make and save: "group=drug vs none,time=24", "group,time=*" (at each time),
        "strain=mean(m1,m2) vs wt", "group=drug,time=24 vs group=none,time=0" (two cells).
    min_change : float
        List only changes that are shown to exceed this size, on the scale that is analysed: on log2, 1 is twofold.
    gene_sets : path, list of paths or dict, optional
        GMT files, or lists of genes by name, to test for each term and contrast: see `.enrichment`.
    transform : {"auto", "none", "log2", "counts"}
        The expression values' scale. "none" alone leaves them untouched.
    normalise : str or a size factor for each sample
        "auto" levels the samples on their unchanged genes, where they need it. Or "none", "mode", "median", "total",
        "quantile", "quotient", "clr", "tmm"; or your own factors, as a Series or a column's name.
    zeros : {"auto", "missing", "measured"}
        Whether 0 stands for "not measured".
    replicates : str or Series, optional
        Each run's specimen, as a column's name or by sample. Counts are added and other values averaged. "none"
        declares that samples which look like copies are independent.
    sample_map : path or dict, optional
        Names that mean the same sample.
    annotation : path or DataFrame, optional
        Columns to add to the gene table.
    label : str, optional
        The annotation column that names genes in figures and lists. By default one of symbols; "none" keeps the ids.
    layer : str, optional
        The AnnData layer to read.
    join : {"name", "position"}
        Pair the tables' samples by name, or in the order in which they stand.
    seed : int
        For the bootstrap intervals and the shuffle rules. The gene tests do not depend on it.
    n_jobs : int
        Workers; -1 is every core. No result depends on it.

    Returns
    -------
    AscaResult
        With `selected`, `table`, `terms`, `means` and `contrast`.

    Examples
    --------
    >>> import genesieve as gs
    >>> mice = gs.datasets.nutrimouse()
    >>> result = gs.asca(mice.expression, mice.design, "genotype * diet")
    >>> list(result.terms.index)
    ['genotype', 'diet', 'genotype:diet']
    """
    if model is None and isinstance(design, str):
        model = design
        design = None
    if model is None:
        raise InputError("Give a model that names columns of the design, such as 'time * group'.")
    choice = choose(rule, level)
    check_choice("scale", scale, SCALES)
    check_choice("intervals", intervals, INTERVALS)
    if not isinstance(reference, Mapping | None):
        raise InputError(f"reference= maps factors to levels, as in {{'group': 'control'}}; got {reference!r}.")
    seed = check_count("seed", seed, least=0)
    n_jobs = workers(n_jobs)
    shuffles = None if shuffles is None else check_count("shuffles", shuffles, least=19, most=_MOST_SHUFFLES)
    blocks = _listed(blocks)
    numeric = _listed(numeric)
    contrasts = _listed(contrasts)
    curves = requested_curves(smooth)
    min_change = check_min_change(0.0 if min_change is None else min_change)
    collection = read_gene_sets(gene_sets)

    joined = join_tables(
        expression, sheet=design, sample_map=sample_map, annotation=annotation, layer=layer, join=join, n_jobs=n_jobs
    )
    label_column(joined.expression.annotation.columns, label)
    needed = [] if joined.sheet is None else columns_used(joined.sheet, model, subject, blocks)
    measured = measurements(
        joined,
        transform=transform,
        normalise=normalise,
        zeros=zeros,
        replicates=replicates,
        needed=needed,
        n_jobs=n_jobs,
    )
    joined = measured.joined
    if joined.sheet is None:
        raise InputError("Give a design: a table with a row for each sample, its name and its level of each factor.")
    with one_blas_thread():
        plan = build_design(joined.sheet, model, subject, blocks, numeric, curves)
        requested = requested_components(components, plan)
        sheet = sample_sheet(plan.variables, plan.names, joined.expression.samples)
        geometry = geometry_of(plan, sheet)
        planner = Planner(geometry, reference or {}, min_change)
        references = {name: planner.setting(name, value) for name, value in planner.references.items()}
        planner.read(contrasts)  # so that what cannot be asked is refused before the work

        subjects = None if subject is None else plan.variables.factors[subject].codes
        grouped = [name for name in plan.factors if name not in curves]
        prepared = measured.prepare(columns=plan.columns, factors=grouped, blocks=blocks, subjects=subjects)
        if subject is not None:
            refuse_restarting_ids(prepared, plan.variables, plan.columns, subject, blocks)
        block_notes = [] if subject else restarting_block_notes(prepared, plan.variables, plan.columns, blocks)
        set_model, set_notes = fit_sets(
            collection, prepared, plan.columns, plan.variables.block_columns(blocks), subjects
        )
        fit = fit_genes(plan, prepared, scale, 0 if intervals == "none" else RESAMPLES, n_jobs)
        parts = decompose(fit, requested)
        strata = fit_strata(fit)
        models = [one for one in strata if one.stratum.pieces]
        estimates = estimates_of(fit, models, top=strata[-1])
        tests = run_gene_tests(models)
        columns = tests.columns | {"absent": prepared.absent()}
        if min_change:
            simple = {term.name: planner.weights_of_term(term.variables) for term in plan.terms}
            columns |= exceeding(simple, planner.simple_effects(), estimates, min_change, columns["q"])
        columns |= score_columns(parts)
        variances = {term: part.variances for term, part in parts.items()}
        loadings = {term: part.loadings for term, part in parts.items()}
        shuffled = held_limits(fit, parts, [choice], shuffles or SHUFFLES, seed)
        limits = find_limits(choice, columns, variances, loadings, shuffled)
        positions, made = select_genes(choice, columns, limits, variances, loadings, estimates)
        columns |= made
        order = ["selected", "p", "q", "f", "over_limit", "class", "absent"]
        order += [f"{name}.{term}" for term in parts for name in PER_TERM]
        notes = [
            *joined.notes,
            *plan.notes,
            *block_notes,
            *prepared.notes,
            *set_notes,
            *model_notes(models, sheet.index),
        ]
        errors = {} if intervals == "none" else standard_errors(fit, parts, intervals == "all", seed)
        result = AscaResult(
            options={
                "model": model,
                **choice.options(),
                "components": requested or None,
                "subject": subject,
                "blocks": blocks,
                "numeric": numeric,
                "smooth": {name: len(knots) - 1 for name, knots in geometry.knots.items()},
                "scale": scale,
                "intervals": intervals,
                "shuffles": shuffles,
                "reference": references,
                "contrasts": [],
                "min_change": min_change,
                **measured.options,
                "label": label,
                "join": join,
                "seed": seed,
            },
            inputs=joined.inputs | (collection.inputs if collection else {}),
            notes=notes + [NO_CONTROL] * (choice.fdr is None),
            data_notes=notes,
            selected=prepared.ids[positions].tolist(),
            table=prepared.table({name: columns[name] for name in order}),
            annotation=prepared.annotation_columns(order),
            quality=sample_quality(prepared).assign(weight=weights_by_sample(models)),
            gene_model=findings(models),
            preparation=prepared.decisions,
            terms=term_table(fit, parts, tests.term_p),
            limits=limits,
            scores=score_table(parts, {term: pair[0] for term, pair in errors.items()}, sheet.index),
            scree=scree_table(parts),
            design=sheet,
            geometry=geometry,
            contrasts={},
            set_model=set_model,
            estimates=estimates,
            term_loadings=loadings,
            loading_errors={term: pair[1] for term, pair in errors.items() if pair[1] is not None},
            shuffled_limits=shuffled,
        )
        return result.with_contrasts(contrasts) if contrasts else result


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in (() if names is None else names)]
