"""Training curves: a panel for each measure, and in it a line for each run."""

import math
from collections.abc import Mapping

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

_COLUMNS = 4


def figure(runs: Mapping[str, Mapping[str, Mapping[int, float]]]) -> Figure:
    """`runs` holds each run's values by measure and step."""
    titles = list(dict.fromkeys(title for curves in runs.values() for title in curves))
    columns, rows = min(len(titles), _COLUMNS), math.ceil(len(titles) / _COLUMNS)
    plot = Figure(figsize=(3.4 * columns, 2.3 * rows + 0.6), layout="constrained")
    for position, title in enumerate(titles, 1):
        panel = plot.add_subplot(rows, columns, position)
        panel.set_title(title, fontsize=10)
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        for index, curves in enumerate(runs.values()):
            points = curves.get(title, {})
            panel.plot(list(points), list(points.values()), f".-C{index % 10}", markersize=2)
    plot.supxlabel("update")
    plot.legend(
        [Line2D([], [], color=f"C{index % 10}") for index in range(len(runs))],
        # Matplotlib would read the text between two dollar signs as a formula.
        [name.replace("$", r"\$") for name in runs],
        loc="outside upper center",
        ncols=columns,
    )
    return plot
