"""The figures of studies."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from pybridge.analysis.interval import Interval
from pybridge.analysis.runs import Run
from pybridge.analysis.usage import RuleUsage

MATRIX_RULES = 100
NET = "net damage a minute"


def render(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=110, metadata={"Date": None} if kind == "svg" else None)
    return buffer.getvalue()


def _panels(count: int, width: float, *, share_y: bool = False) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width, 3.9), layout="constrained")
    return figure, list(figure.subplots(1, count, sharey=share_y, squeeze=False)[0])


def _score_axes(axes: Axes, x_label: str) -> None:
    axes.axhline(0, color="0.4", linewidth=0.8)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(x_label)


def smoothed(values: np.ndarray) -> np.ndarray:
    """A Gaussian average whose width is a thirtieth of the curve's length."""
    reach = max(len(values) / 30, 0.5)
    half = int(3 * reach)
    bell = np.exp(-0.5 * (np.arange(-half, half + 1) / reach) ** 2)
    sums = [np.convolve(v, bell)[half : half + len(values)] for v in (values, np.ones(len(values)))]
    return np.asarray(sums[0] / sums[1])


def learning_curves(groups: Mapping[str, Sequence[Run]]) -> Figure:
    """Thin lines are raw and thick ones smoothed; bands span a group's runs."""
    figure, panels = _panels(2, 10.5, share_y=True)
    for axes, field in zip(panels, ("best", "mean"), strict=True):
        for number, (label, runs) in enumerate(groups.items()):
            length, colour = min(len(run.history) for run in runs), f"C{number}"
            matches = [row.matches for row in runs[0].history[:length]]
            values = np.array(
                [[getattr(row, field) for row in run.history[:length]] for run in runs]
            )
            axes.plot(matches, values.mean(0), color=colour, linewidth=0.6, alpha=0.6)
            line = smoothed(values.mean(0))
            name = label if len(runs) == 1 else f"{label} ({len(runs)} runs)"
            # A space keeps a name with a leading underscore in the legend.
            axes.plot(matches, line, "o" if length == 1 else "-", color=colour, label=f" {name}")
            if len(runs) > 1:
                low, high = smoothed(values.min(0)), smoothed(values.max(0))
                axes.fill_between(matches, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.set_title(
            f"{field.capitalize()} match of each generation"
            if field == "best"
            else "Mean of each generation"
        )
        _score_axes(axes, "matches played")
    panels[0].set_ylabel(NET)
    for text in panels[0].legend(fontsize="small", frameon=False).get_texts():
        text.set_parse_math(False)
    return figure


def cooccurrence_matrices(usages: Mapping[str, RuleUsage]) -> Figure:
    """Of a long list, only the most used rules, in order of use."""
    figure, panels = _panels(len(usages), 4.6 * len(usages))
    for axes, (title, usage) in zip(panels, usages.items(), strict=True):
        whole = len(usage.usage) <= MATRIX_RULES
        matrix = 100 * usage.cooccurrence(
            np.arange(len(usage.usage)) if whole else usage.ranking()[:MATRIX_RULES]
        )
        image = axes.imshow(matrix, cmap="Blues", norm=PowerNorm(0.4), interpolation="none")
        figure.colorbar(image, ax=axes, label="% of transitions", shrink=0.85)
        unit = "" if whole else " (rank by use)"
        axes.set(title=title, xlabel=f"next rule{unit}", ylabel=f"rule{unit}")
    return figure


def against_ancestors(curves: Mapping[str, Mapping[int, Interval]]) -> Figure:
    figure, (axes,) = _panels(1, 7)
    for label, scores in curves.items():
        means = [score.mean for score in scores.values()]
        margins = [(score.high or score.mean) - score.mean for score in scores.values()]
        axes.errorbar(list(scores), means, margins, marker="o", markersize=3, label=label)
    axes.set(title="The champion against the best of past generations", ylabel=NET)
    _score_axes(axes, "generation of the opponent")
    if len(curves) > 1:
        axes.legend(frameon=False)
    return figure
