"""Panels for sequences of vowels: signatures, and what a delay line has learned."""

from collections.abc import Sequence

import numpy as np

from pedagogy.classroom.panel import Panel
from pedagogy.spikes import WORDS, Run, time_code

TOP = 2000  # steps; longer times are drawn at this height


def signature_panel(name: str, order: Sequence[int], runs: Sequence[Run], colour: str) -> Panel:
    """Each vowel's T, with the signature in the title. A run with no T says why."""
    T = np.array([run.T for run in runs])
    codes = " ".join(f"{code:.0f}" for code in time_code(T)).replace("inf", "∞")
    panel = Panel(f"{name}: {codes}", "vowel", "relaxation time T (steps)", ylim=(0, 1.1 * TOP))
    heights = np.where(np.isinf(T), 0, np.minimum(T, TOP))
    panel.bars([WORDS[v] for v in order], heights, colour=colour, text=None)
    for k, run in enumerate(runs):
        words = f"{run.T:.0f}" if run.status == "settled" else run.status.replace(" ", "\n")
        panel.text(k, heights[k] + 110, words)
    return panel


def transitions_panel(title: str, times: np.ndarray, names: Sequence[int] = ()) -> Panel:
    """T for each vowel after each other, with a box on each transition between known `names`."""
    words = WORDS[: len(times)]
    panel = Panel(title, "present vowel", "previous vowel", xticks=words, yticks=words)
    panel.image(times, limits=(0, 2500), colours="Blues", text="{:.0f}")
    for a, b in zip(names, names[1:]):
        if min(a, b) >= 0:
            x, y = b + 0.44 * np.array([-1, 1, 1, -1, -1]), a + 0.42 * np.array([-1, -1, 1, 1, -1])
            panel.line(x, y, colour="red", width=2.2)
    return panel


def naming_panel(title: str, order: Sequence[int], names: np.ndarray) -> Panel:
    """Which vowel was said at each place of a sequence, and the name given: -1 is unsure."""
    n, places = len(order), np.arange(len(order))
    ticks: dict[float, str] = dict(enumerate(["unsure", *WORDS[:n]], start=-1))
    panel = Panel(title, "place in the sequence", "vowel", (-0.5, n - 0.5), (n - 0.5, -1.5))
    panel.xticks, panel.yticks = [str(place) for place in places], ticks
    panel.points(places, order, "said", "sky", size=11)
    return panel.points(places, names, "named", "black", marker="x", size=7)
