"""Diagrams of the time-delay network: one unit, and the paper's Fig. 1."""

import numpy as np

from pedagogy.classroom.panel import Panel


def unit_panel() -> Panel:
    """One unit j that listens to two units, through two taps each."""
    panel = Panel("One unit, with two inputs and two taps on each", xlim=(0, 10), ylim=(0.3, 4.7))
    for i, (y, colour) in enumerate([(3.7, "blue"), (1.3, "orange")]):
        panel.text(0.7, y, f"input i = {i}", colour, box=True)
        for k, row in enumerate([y + 0.55, y - 0.55]):
            index = "ⱼ" + "₀₁"[i] + "₀₁"[k]
            panel.arrow((1.3, y), (2.3, row), colour).arrow((3.4, row), (4.0, row), colour)
            panel.text(2.85, row, f"wait τ{index}", colour, size=11, box=True)
            panel.text(4.45, row, f"× w{index}", colour, size=11, box=True)
            panel.arrow((4.9, row), (6.1, 2.5 + 0.15 * (row - 2.5)), colour)
    panel.text(6.4, 2.5, "add", box=True).text(8.1, 2.5, " f ", box=True)
    panel.text(6.4, 4, "bias bⱼ", size=11).arrow((6.4, 3.8), (6.4, 2.8))
    panel.arrow((6.7, 2.5), (7.9, 2.5)).text(7.3, 2.8, "Sⱼ(t)", size=11)
    return panel.arrow((8.3, 2.5), (9.6, 2.5)).text(8.95, 2.8, "aⱼ(t)", size=11)


def figure_1_panel() -> Panel:
    """The 13-20-3 network unrolled in time, with what one hidden and one output unit read."""
    panel = Panel("Fig. 1, redrawn from the paper's text", xlim=(-5.5, 18.5), ylim=(-4, 48))
    layers = {"13 inputs (MFCCs)": (0, 13), "20 hidden units": (18, 20), "3 outputs": (43, 3)}
    for name, (bottom, units) in layers.items():
        t, rows = np.meshgrid(np.arange(12), bottom + np.arange(units))
        panel.points(t.ravel(), rows.ravel(), colour="grey", size=3)
        panel.text(-1, bottom + (units - 1) / 2, name, align="right")
    for t_back in range(12):
        panel.text(11 - t_back, -2.5, f"t−{t_back}" if t_back else "t", size=8.5)

    for reader, bottom, units, taps, colour in [
        ((7, 18), 0, 13, 3, "blue"),
        ((11, 43), 18, 20, 5, "red"),
    ]:
        now, top = reader[0], bottom + units - 0.4
        sides = [now - taps + 0.6, now + 0.4]
        panel.band(sides, [bottom - 0.6] * 2, [top] * 2, colour=colour)
        panel.points(*reader, colour=colour, size=7)
        for k in range(taps):
            panel.arrow((now - k, top), reader, colour, width=1, gap=4)
        words = f"each {'hidden unit' if taps == 3 else 'output'} reads\n{taps} frames of {units}"
        panel.text(12, bottom + units / 2, words + " units", colour, align="left")
    return panel
