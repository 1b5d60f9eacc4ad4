"""A panel that shows which phone a classifier takes for which."""

from collections.abc import Sequence

import numpy as np

from pedagogy.classroom.panel import Panel


def confusion_panel(
    title: str, phones: Sequence[str], said: np.ndarray, heard: np.ndarray
) -> Panel:
    """A row for each phone said, and in it the percent of its tokens heard as each of `phones`."""
    names = np.array(phones)
    counts = (said == names[:, None]).astype(int) @ (heard[:, None] == names)
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    panel = Panel(title, "heard", "said", xticks=list(phones), yticks=list(phones), width=1.3)
    text = "{:.0f}" if len(phones) < 13 else None
    return panel.image(shares, "share of the row (%)", limits=(0, 100), colours="Blues", text=text)
