"""Figures of a screen and of its bootstrap validation."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.patches import Circle

from genesieve.plots.canvas import Canvas
from genesieve.plots.marks import BOX_QUANTILES, LIMIT, boxes
from genesieve.plots.style import FONT_SIZE, GREY, INK, MUTED, PALETTE, percent

if TYPE_CHECKING:
    from genesieve.multiresponse import ScreenResult, ValidationResult

_COLOURS = dict(zip(("pii", "snr", "lms"), PALETTE, strict=False))
_CURVE_POINTS = 150


def score_curves(canvas: Canvas, result: "ScreenResult") -> None:
    for ax, (name, colour) in zip(canvas.panels(3), _COLOURS.items(), strict=True):
        scores = np.sort(result.table[name].dropna().to_numpy())[::-1]
        count = len(scores)
        kept = int(result.scores.at[name, "kept"])
        elbow = result.scores.at[name, "elbow"]
        # The curve bends most at its two ends.
        near_ends = np.geomspace(1, count, _CURVE_POINTS).round().astype(int)
        ranks = np.unique([*near_ends, *(count + 1 - near_ends), *np.linspace(1, count, _CURVE_POINTS, dtype=int)])
        ax.plot([1, count], scores[[0, -1]], color=GREY, linewidth=1)
        ax.plot(ranks, scores[ranks - 1], color=colour, linewidth=1.8)
        ax.set(title=name.upper(), xlabel="Genes, highest score first")
        ax.locator_params(axis="x", nbins=3, integer=True)
        key = [f"\N{BLACK CIRCLE} elbow: {kept:,} above"]
        ax.plot(kept + 1, elbow, "o", color=INK, markersize=5.5)
        if name == result.score_name and result.options["level"] is not None:  # format 1 cut one of these scores
            found = len(result.selected)
            key.append(f"\N{WHITE DIAMOND} FDR {percent(result.options['level'])}: {found:,} selected")
            if found:
                ax.plot(found, scores[found - 1], "D", color=INK, markerfacecolor="white", markersize=5)
        ax.text(1, 1, "\n".join(key), transform=ax.transAxes, ha="right", va="top", linespacing=1.5)
    canvas.axes[0].set_ylabel("Score")


def overlap(canvas: Canvas, result: "ScreenResult") -> None:
    ax = canvas.panel(4.2, 3.1)
    canvas.left = canvas.bottom = canvas.top = 0.1
    outward = dict(zip(_COLOURS, np.array([[-0.866, 0.5], [0.866, 0.5], [0, -1]]), strict=True))
    for name, colour in _COLOURS.items():
        ax.add_patch(Circle(tuple(0.6 * outward[name]), 1, facecolor=(colour, 0.16), edgecolor=colour, linewidth=1.3))
        label = f"{name.upper()}\n{result.scores.at[name, 'kept']:,}"
        x, y = 2.05 * outward[name] if name != "lms" else (1.3, -1.25)
        ax.text(x, y, label, color=colour, ha="center", va="center", weight="bold", fontsize=FONT_SIZE + 1)
    for region, count in result.overlap.items():
        members = region.split("+")
        x, y = np.sum([outward[name] for name in members], axis=0) * (1.05 if len(members) == 1 else 0.68)
        ax.text(x, y, f"{count:,}", ha="center", va="center", fontsize=FONT_SIZE + 1.5, color=INK if count else MUTED)
    ax.set(xlim=(-2.2, 2.2), ylim=(-1.7, 1.4), aspect="equal")
    ax.set_axis_off()


def sensitivities(canvas: Canvas, result: "ValidationResult") -> None:
    panels = result.runs.groupby(["source", "active"], sort=False, observed=True)
    axes = canvas.panels(panels.ngroups, columns=result.runs["active"].nunique(), width=2.6, height=1.7)
    canvas.bottom = 0.3
    canvas.top = 0.38
    for at, (ax, ((source, active), runs)) in enumerate(zip(axes, panels, strict=True)):
        by_score = runs.groupby("score", sort=False, observed=True)["sensitivity"]
        means = by_score.mean()
        boxes(ax, [found.quantile(BOX_QUANTILES) for _, found in by_score], [_COLOURS[name] for name in means.index])
        (mean,) = ax.plot(means.to_numpy(), "D", color=INK, markerfacecolor="white", markersize=4)
        specificity = ax.axhline(runs["specificity"].mean(), **LIMIT)
        ax.set(title=f"Top {active} of {source.upper()} planted", ylim=(-0.04, 1.06), yticks=[0, 0.5, 1])
        ax.yaxis.set_major_formatter(percent)
        canvas.name_columns(ax, means.index.str.upper())
        if not at % canvas.columns:
            ax.set_ylabel("Sensitivity")
    canvas.legend([(mean, "Mean"), (specificity, "Specificity")])
