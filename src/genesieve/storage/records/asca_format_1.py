"""An ASCA result of format 1 as a record of today's. It keeps the tests of its own release."""

import numpy as np

from genesieve.factorial.genes.moderation import fit_prior
from genesieve.linalg import span
from genesieve.storage.archive import Record
from genesieve.storage.records.common import genes_from_format_1


def from_format_1(fields: Record) -> Record:
    """Format 1 kept the model's rows among the estimates, and had no curves, shared baselines or least change."""
    rows = {key: fields["estimates"][key] for key in ("patterns", "variables", "multipliers", "centres")}
    return genes_from_format_1(fields) | {
        "geometry": {"cells": fields["cells"], **rows, "knots": {}, "baselines": []},
        "options": fields["options"] | {"smooth": {}, "min_change": 0.0},
        "estimates": _estimates(fields["estimates"]),
        "set_model": None,
        "gene_model": None,
        "data_notes": [note for note in fields["notes"] if not note.startswith("The published rules control no")],
    }


def _estimates(old: Record) -> Record:
    noise = [_noise(one) for one in old["noise"]]
    absent = np.zeros((len(old["patterns"]), len(old["kept"])), bool)
    absent[:, old["noise"][0]["incomplete"]] = old["unseen"]
    # The last stratum's rows are independent. Their number was not kept, but follows from the degrees of freedom.
    top = old["noise"][-1]
    rows = top["residual_df"].max() + top["solver"].shape[1] + 1
    return old | {
        "centre": np.zeros(len(old["coefficients"])),
        "level_variance": noise[-1]["variances"][0] / rows,
        "absent": absent,
        "bounded": False,
        "noise": [one for one in noise if one["regression"]["effects"]],
        "independent_genes": None,
    }


def _noise(old: Record) -> Record:
    """One variance for each gene, and equal weights."""
    effects = old["solver"].shape[1]
    if len(old["incomplete"]):
        # The intercept lay among the removed columns, and is now the level of a single subject.
        removed = old["basis"][:, : old["basis"].shape[1] - effects]
        basis = np.hstack([span(removed - removed.mean(axis=0), scale=1), old["basis"][:, removed.shape[1] :]])
    else:
        basis = np.eye(effects)
    prior = fit_prior(old["residual"], old["residual_df"], old["trend"], cautious=False)
    one_group = np.zeros(len(basis), int)
    return old | {
        "regression": {"basis": basis, "effects": effects, "subjects": one_group, "root_weights": np.ones(len(basis))},
        "shape": np.eye(effects),
        "with_between": np.zeros(old["solver"].T.shape),
        "one_group": None,
        "groups": one_group,
        "variances": prior.variance(old["residual"], old["residual_df"])[None],
        "group_df": np.ones((1, 1)),
        "gene_df": old["residual_df"] + prior.df,
        "spread": {"df": np.inf, "skewness": 0.0},
        "present": old["present"] if len(old["incomplete"]) else np.empty((len(basis), 0), bool),
    }
