"""Diagrams and panels for the derivation of the delay gradient."""

import numpy as np

from pedagogy.classroom.panel import Panel

RULE_COLOURS = {"as printed": "red", "sign mended": "orange", "exact": "blue"}


def chain_panel(title: str, boxes: list[str], links: list[str], factors: list[str]) -> Panel:
    """A chain of causes: `links` name the arrows forward, and `factors` the derivatives back."""
    panel = Panel(title, xlim=(-0.35, len(boxes) - 0.65), ylim=(-1, 0.75))
    for n, box in enumerate(boxes):
        panel.text(n, 0, box, size=12, box=True)
    for n, (link, factor) in enumerate(zip(links, factors, strict=True)):
        panel.arrow((n + 0.22, 0.12), (n + 0.78, 0.12), "blue").text(n + 0.5, 0.4, link, "blue")
        panel.arrow((n + 0.78, -0.12), (n + 0.22, -0.12), "red")
        panel.text(n + 0.5, -0.55, factor, "red", size=11)
    return panel


def unrolled_panel(t: int, lower: int, upper: float, frames: int) -> Panel:
    """One unit in each layer, at every frame: the way of the hidden unit's frame t, and back."""
    title = "The network, unrolled in time"
    panel = Panel(title, "frame t", "layer", (-0.5, frames - 0.5), (-0.3, 2.65))
    panel.yticks = ["input i", "hidden j", "output p"]
    columns, rows = np.meshgrid(np.arange(frames), np.arange(3))
    panel.points(columns.ravel(), rows.ravel(), colour="grey", size=9, alpha=0.35)
    panel.line([], [], "activity goes forward", "blue").line([], [], "blame comes back", "red")
    panel.line([t, t], [1, 2], "where eq. 12 looks", "black", style=":")

    def both_ways(start: tuple[int, int], end: tuple[int, int], share: float) -> None:
        panel.arrow(start, end, "blue", width=0.6 + 1.6 * share, bend=-0.06, gap=8)
        panel.arrow(end, start, "red", width=0.6 + 1.6 * share, bend=-0.06, gap=8)
        panel.points([start[0], end[0]], [start[1], end[1]], colour="black", size=9)

    both_ways((t - lower, 0), (t, 1), 1)
    whole, part = int(upper), upper % 1
    for late, share, aside in ((whole, 1 - part, -0.25), (whole + 1, part, 0.25)):
        if share:
            both_ways((t, 1), (t + late, 2), share)
            place, factor = (t + late + aside, f"{share:g} ") if part else (t + late, "")
            panel.text(place, 2.33, f"{factor}w ρ({t + late})", "red")
    panel.text(t - 0.2, 1.22, f"a({t})", align="right")
    return panel.text(t - lower - 0.2, 0.22, f"x({t - lower})", align="right")


def agreement_panel(rule: str, measured: np.ndarray, claimed: np.ndarray, cosine: float) -> Panel:
    """A rule's gradient against the measured one, in units of the largest value of either."""
    unit = np.abs([measured, claimed]).max()
    title, span = f"{rule}: cosine {cosine:.2f}", (-1.1, 1.1)
    panel = Panel(title, "finite differences (scaled)", "the rule (scaled)", span, span)
    panel.line(span, span, colour="grey", style=":", width=1).hline(0, style="-")
    return panel.points(measured.ravel() / unit, claimed.ravel() / unit, colour=RULE_COLOURS[rule])
