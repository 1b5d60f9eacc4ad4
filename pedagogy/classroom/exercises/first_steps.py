"""Lesson 00: a warm-up."""

import numpy as np

from pedagogy.classroom.checker import Exercise


def add_echo(x: np.ndarray, w: float, tau: int) -> np.ndarray:
    """y(t) = x(t) + w x(t - tau), as long as x. Before it starts, x is silent."""
    y = np.array(x, float)
    if tau < len(x):
        y[tau:] += w * x[: len(x) - tau]
    return y


EXERCISES = [
    Exercise(
        add_echo,
        cases=lambda rng: [
            (np.array([1.0, 2, 0, 0, 3]), 0.5, 2),
            (rng.normal(size=12), -0.8, 3),
            (rng.normal(size=6), 0.3, 0),
        ],
        mistakes={
            "The echo comes before the sound: you read x(t + tau). A delay looks back.": (
                lambda x, w, tau: x + w * np.r_[x[tau:], np.zeros(tau)]
            ),
            "The end of the sound wraps round to its start, as np.roll and negative indices do. "
            "Before the sound starts there is only silence.": (
                lambda x, w, tau: x + w * np.roll(x, tau)
            ),
            "That is the echo alone. Add the sound itself.": (
                lambda x, w, tau: add_echo(x, w, tau) - x
            ),
            "The echo is as loud as the sound: multiply it by w.": (
                lambda x, w, tau: add_echo(x, 1, tau)
            ),
            "Nearly: it fails only when tau = 0, because x[:-0] is empty. Slice up to "
            "len(x) - tau instead.": lambda x, w, tau: x + w * np.r_[np.zeros(tau), x[:-tau]],
        },
        hints=(
            "The first tau samples have no echo yet. From there on, add w times the start of x.",
            "Start from y = x.copy(). Then y[tau:] lines up with x[:len(x) - tau].",
        ),
    )
]
