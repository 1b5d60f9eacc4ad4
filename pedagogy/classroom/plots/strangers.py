"""The panel that compares novelty detectors on speech."""

from collections.abc import Mapping

import numpy as np

from pedagogy.classroom.panel import Panel


def auroc_panel(title: str, **tasks: Mapping[str, np.ndarray]) -> Panel:
    """A bar for each method. Each keyword maps methods to AUROCs (seeds, folds).

    The whisker is the standard deviation over folds.
    """
    panel = Panel(title, "method", "AUROC", ylim=(0, 1.15), yticks={0: "0", 0.5: "0.5", 1: "1"})
    for label, areas in tasks.items():
        folds = np.mean(list(areas.values()), axis=1)
        spread = folds.std(axis=1, ddof=1)
        names = [method.replace(" ", "\n") for method in areas]
        panel.bars(names, folds.mean(axis=1), label, spread=spread, text="{:.2f}")
    return panel.hline(0.5, "guessing")
