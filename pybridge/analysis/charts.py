"""The page's charts, as SVG that takes the page's colours and fits a phone."""

from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pybridge.analysis.comparison import Entrant
from pybridge.analysis.interval import Interval
from pybridge.analysis.plots import NET, render, smoothed

# Each reads on white and on near black.
COLOURS = ("#2f7ed8", "#e07b00", "#1a9e5c", "#d6456b", "#9467d6", "#0e9fb0", "#a08c00", "#8a8f99")
_INK = "#010203"
_STYLE = {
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


def _svg(axes: Axes) -> Markup:
    text = render(axes.get_figure(root=True) or Figure(), "svg").decode()
    return Markup(text[text.index("<svg") :].replace(_INK, "currentColor"))


def learning_chart(group: Sequence[Entrant]) -> Markup:
    """The mean of each generation, for runs that trained under the same terms."""
    in_frags = group[0].run.duel.whole_game
    with rc_context(_STYLE):
        axes = _axes(
            "training matches played", "frags less opponents', a minute" if in_frags else NET
        )
        ends = []
        for entrant in group:
            history, colour = entrant.run.history, colour_of(entrant.number)
            leads = [(row.frags or 0) - (row.rival_frags or 0) for row in history]
            values = np.array(leads if in_frags else [row.mean for row in history], float)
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
            axes.text(played, place, f"  {number}", color=colour_of(number), va="center", size=9)
            free = place + (high - low) / 19
        axes.set_ylim(low, max(high, free))
        return _svg(axes)


def ancestors_chart(scores: Mapping[int, Interval]) -> Markup:
    with rc_context(_STYLE):
        axes = _axes("generation of the opponent", NET)
        means = [score.mean for score in scores.values()]
        margins = [0 if s.high is None else s.high - s.mean for s in scores.values()]
        axes.errorbar(list(scores), means, margins, marker="o", markersize=3, color=COLOURS[0])
        return _svg(axes)
