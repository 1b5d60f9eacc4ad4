"""Panels that show where a hidden unit's delays have gone, and what they gained."""

from collections.abc import Mapping

import numpy as np

from pedagogy.classroom.panel import Panel


def map_panel(title: str, tau: np.ndarray, longest: int = 8) -> Panel:
    """One unit's delays (MFCCs, taps). A line joins the MFCCs' shortest taps, and so on."""
    mfccs = np.arange(len(tau))
    panel = Panel(title, "delay τ (frames)", "MFCC", (-0.4, longest + 0.4), (-0.5, len(tau) - 0.5))
    panel.xticks = {delay: str(delay) for delay in range(0, longest + 1, 2)}
    for k, delays in enumerate(np.sort(tau, axis=1).T):
        panel.line(delays, mfccs, width=1, marker="os^"[k % 3])
    return panel


def units_panel(
    title: str, y: str, values: Mapping[str, np.ndarray], ylim: tuple[float, float]
) -> Panel:
    """A dot for each unit and a black dash for each seed's mean, from arrays (seeds, units)."""
    panel = Panel(title, "network", y, (-0.5, len(values) - 0.5), ylim, list(values))
    for place, (seeds, colour) in enumerate(zip(values.values(), ["blue", "orange", "green"])):
        x = place + 0.14 * (np.arange(len(seeds)) - (len(seeds) - 1) / 2)
        panel.points(np.repeat(x, seeds.shape[1]), seeds.ravel(), colour=colour, size=3, alpha=0.6)
        panel.points(x, seeds.mean(axis=1), colour="black", marker="_", size=11)
    return panel


def gain_panels(by_speaker: np.ndarray, resampled: np.ndarray, reach: float) -> list[Panel]:
    """Each speaker's gain, and the resampled gains with their middle 95%, within ± `reach`."""
    limits = (-reach, reach)
    each = Panel("Each speaker", "gain (points)", "speaker", limits, (0, 17))
    each.vline(0).points(
        np.clip(by_speaker, *limits), 1 + np.arange(len(by_speaker)), colour="blue"
    )
    drawn = Panel("Speakers drawn again", "gain (points)", "draws", limits)
    low, high = np.percentile(resampled, [2.5, 97.5])
    drawn.span(low, high, "95% interval").vline(0)
    return [each, drawn.histogram(resampled, np.linspace(*limits, 101), colour="blue")]
