"""Reading between frames, against NumPy's interpolation, finite differences and the network."""

import numpy as np
import pytest

from pedagogy.delays import Network
from pedagogy.delays.by_hand import read, read_taps


@pytest.mark.parametrize("tau", [0, 0.25, 3, 7.9, 19.5, 20, 1e12])
def test_read_is_linear_interpolation_after_silence(tau):
    x, t = np.random.default_rng(0).normal(size=20), np.arange(20)
    assert np.allclose(read(x, tau)[0], np.interp(t - tau, np.r_[-1, t], np.r_[0, x]))


@pytest.mark.parametrize("seed", range(3))
def test_a_longer_delay_changes_the_value_by_minus_the_slope(seed):
    rng = np.random.default_rng(seed)
    a, tau = rng.normal(size=(15, 3)), rng.integers(0, 24, (2, 3, 4)) / 4
    past, slope = read_taps(a, tau)
    assert np.allclose((read_taps(a, tau + 1e-6)[0] - past) / 1e-6, -slope, atol=1e-6)


def test_a_layer_built_on_it_is_the_networks():
    network = Network((3, 2), (4,), (6,), initial_delays="random", random_state=0)
    x = np.random.default_rng(0).normal(size=(15, 3))
    S = np.sum(network.w[0] * read_taps(x, network.tau[0])[0], axis=(2, 3))
    assert np.allclose(S, network(x), atol=1e-5)


def test_bad_delays_are_refused():
    for tau in (-0.1, np.nan):
        with pytest.raises(ValueError, match="0 or more"):
            read(np.ones(5), tau)
    with pytest.raises(ValueError, match="inputs"):
        read_taps(np.ones((5, 2)), np.ones((1, 3, 1)))
