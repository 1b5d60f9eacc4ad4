"""Panels for novelty detection: digits, scores on either side of a threshold, and the ROC."""

import numpy as np

from pedagogy.classroom.panel import Panel
from pedagogy.classroom.plots.sheet import change_panel
from pedagogy.spikes import Run


def digits_panel(title: str, images: np.ndarray) -> Panel:
    """Binary images, (rows, columns, 7, 5), laid out with a gap between them."""
    framed = np.pad(np.maximum(images, 0.12), [(0, 0), (0, 0), (1, 1), (1, 1)])
    mosaic = np.block([list(row) for row in framed])
    return Panel(title, equal=True).image(mosaic, limits=(0, 1), colours="Greys")


def settling_panel(run: Run, epsilon: float, threshold: float) -> Panel:
    """The weights' change at each step of a run, against the stability and decision thresholds."""
    steps = 400 if max(len(run.change), threshold) <= 400 else 1000
    title = f"T = {run.T:.0f}" if run.status == "settled" else f"No T: {run.status}"
    panel = change_panel(title, run, epsilon, steps)
    panel.width = 3
    if run.status == "settled":
        panel.vline(run.T, "T", "black", style="-")
    return panel.vline(threshold, "decision threshold", "red") if threshold < np.inf else panel


def scores_panel(
    title: str, x: str, familiar: np.ndarray, novel: np.ndarray, threshold: float, edges: np.ndarray
) -> Panel:
    """Histograms of the two kinds of image. Scores past the `edges` go in the end bins."""
    kinds = {
        "familiar": np.clip(familiar, *edges[[0, -1]]),
        "novel": np.clip(novel, *edges[[0, -1]]),
    }
    tallest = max(np.histogram(scores, edges)[0].max() for scores in kinds.values())
    top = 30 * (1 + tallest // 30)  # in coarse steps, so that the axis seldom moves
    panel = Panel(title, x, "images", xlim=(edges[0], edges[-1]), ylim=(0, top), width=1.5)
    for name, scores in kinds.items():
        panel.histogram(scores, edges, name)
    return panel.vline(threshold, "threshold", "red")


def roc_panel(title: str) -> Panel:
    """The axes of an ROC, with the diagonal of a detector that guesses."""
    panel = Panel(title, "false-alarm rate", "hit rate", (-0.03, 1.03), (-0.03, 1.03))
    return panel.line([0, 1], [0, 1], colour="grey", style=":", width=1)
