"""The page's charts, as SVG that takes the page's colours and holds no user's text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pybridge.analysis.comparison import Entrant
from pybridge.analysis.interval import Interval
from pybridge.analysis.plots import NET, render, smoothed
from pybridge.analysis.runs import Generation
from pybridge.arena.terms import Terms

# Each reads on white and on near black.
COLOURS = ("#2f7ed8", "#e07b00", "#1a9e5c", "#d6456b", "#9467d6", "#0e9fb0", "#a08c00", "#8a8f99")
_INK = "#010203"
_STYLE: Any = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"], _INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], _INK),
    **dict.fromkeys(["figure.facecolor", "axes.facecolor"], "none"),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right"], False),
    **{"axes.grid": True, "grid.alpha": 0.15, "svg.fonttype": "none", "svg.hashsalt": "pybridge"},
}
_MAX_POINTS = 400


def colour_of(number: int) -> str:
    return COLOURS[(number - 1) % len(COLOURS)]


def _axes(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(4.4, 3)).add_axes((0.18, 0.16, 0.74, 0.81))
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return axes


def _svg(axes: Axes) -> str:
    text = render(cast(Figure, axes.figure), "svg").decode()
    return text[text.index("<svg") :].replace(_INK, "currentColor")


def _measure(terms: Terms) -> tuple[str, Callable[[Generation], float]]:
    if terms.mode == "ctf":
        return "% of matches won", lambda row: 100 * (row.won or 0)
    if terms.whole_game:
        return "lead in frags a minute", lambda row: (row.frags or 0) - (row.rival_frags or 0)
    return NET, lambda row: row.mean


def learning_chart(group: Sequence[Entrant]) -> str:
    """The mean of each generation, for runs that trained under the same terms."""
    label, measure = _measure(group[0].run.duel)
    with rc_context(_STYLE):
        axes = _axes("training matches played", label)
        ends = []
        for entrant in group:
            history, colour = entrant.run.history, colour_of(entrant.number)
            values = np.array([measure(row) for row in history], float)
            shown = np.unique(np.linspace(0, len(values) - 1, _MAX_POINTS).astype(int))
            matches, line = np.array([row.matches for row in history]), smoothed(values)
            axes.plot(matches[shown], values[shown], color=colour, linewidth=0.6, alpha=0.5)
            dashes = ("-", "--", ":")[(entrant.number - 1) // len(COLOURS) % 3]
            axes.plot(matches[shown], line[shown], f"o{dashes}", color=colour, markevery=[-1], ms=3)
            ends.append((line[-1], matches[-1], entrant.number))
        low, high = axes.get_ylim()
        free = low  # numbers at the lines' ends step aside for each other
        for value, played, number in sorted(ends) if len(group) > 1 else ():
            place = max(value, free)
            beside: Any = {"xytext": (5, 0), "textcoords": "offset points", "va": "center"}
            axes.annotate(str(number), (played, place), color=colour_of(number), size=9, **beside)
            free = place + (high - low) / 19
        axes.set_ylim(low, max(high, free))
        return _svg(axes)


def ancestors_chart(scores: Mapping[int, Interval]) -> str:
    with rc_context(_STYLE):
        axes = _axes("generation of the opponent", NET)
        means = [score.mean for score in scores.values()]
        margins = [0 if s.high is None else s.high - s.mean for s in scores.values()]
        axes.errorbar(list(scores), means, margins, marker="o", markersize=3, color=COLOURS[0])
        return _svg(axes)
