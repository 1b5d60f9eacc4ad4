"""Reading the past in plain float64 NumPy, for gradients that are written by hand.

Between two frames a signal is a straight line, and before its first frame it is zero, as in
`Network`. At a whole delay two lines meet, and the slope given is that of the older one.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def read_taps(a: np.ndarray, tau: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """a_i(t - τ_jik) and its slope in time, each indexed [t, j, i, k].

    `a` is (frames, inputs), and `tau` (units, inputs, taps), in frames.
    """
    if np.ndim(a) != 2 or np.ndim(tau) != 3 or tau.shape[1] != a.shape[1]:
        raise ValueError(
            "a must be (frames, inputs) and tau (units, inputs, taps), "
            f"not {np.shape(a)} and {np.shape(tau)}."
        )
    if not (tau >= 0).all():
        raise ValueError("A delay must be 0 or more: a connection cannot read the future.")
    tau = np.minimum(tau, len(a))  # any longer delay reads the same silence
    whole = tau.astype(int)
    padded = np.vstack([np.zeros((whole.max() + 1, a.shape[1])), a])
    ago = sliding_window_view(padded, whole.max() + 2, axis=0)[..., ::-1]  # [t, i, m]: a_i(t - m)
    i = np.arange(a.shape[1])[:, None]
    newer = ago[:, i, whole]
    slope = newer - ago[:, i, whole + 1]
    return newer - (tau - whole) * slope, slope


def read(x: np.ndarray, tau: float) -> tuple[np.ndarray, np.ndarray]:
    """x(t - τ) and x'(t - τ) at every t, for one signal x (samples,) and one delay."""
    past, slope = read_taps(np.asarray(x)[:, None], np.full((1, 1, 1), tau))
    return past.ravel(), slope.ravel()
