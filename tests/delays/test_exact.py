import numpy as np
import pytest
from delays import oracles

from pedagogy.delays import Adam, Network, exact

SHAPES = {
    "1 layer": ([3, 2], [2], [3]),
    "2 layers": ([2, 4, 3], [2, 3], [2, 4]),
    "3 layers": ([2, 3, 3, 2], [2, 1, 2], [3, 1, 2]),
}
LENGTHS = [14, 1, 5, 3]  # after the frames that are skipped; some are shorter than the delays


def problem(shape, activation, skip):
    rng = np.random.default_rng(0)
    network = Network(*SHAPES[shape], activation, "random", 0.8, rng)
    for b in network.b:
        b[:] = rng.uniform(-0.3, 0.5, b.shape)
    lengths = np.add(LENGTHS, skip or 0)
    x = rng.standard_normal((lengths.sum(), network.plan[0, 1]), np.float32)
    rows = len(x) if skip is None else len(lengths)
    target = rng.dirichlet(np.ones(network.plan[-1, 0]), rows).astype(np.float32)
    weight = rng.uniform(0.5, 2, rows).astype(np.float32)
    return network, x, np.r_[0, lengths.cumsum()], target, weight


@pytest.mark.parametrize("skip", [None, 0, 2, 7], ids=lambda s: f"pooled after {s}")
@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize("shape", SHAPES)
def test_gradient_matches_finite_differences(shape, activation, skip):
    network, x, starts, target, weight = problem(shape, activation, skip)

    def loss(theta):
        return oracles.loss(network, theta, np.split(x, starts[1:-1]), target, weight, skip)

    model = network.theta, network.plan, network.relu
    E, gradient, _ = exact.backward(*model, x, starts, skip or 0, skip is not None, target, weight)
    assert pytest.approx(loss(network.theta.astype(float)), rel=1e-5) == E
    expected = oracles.finite_differences(loss, network.theta)
    for ours, theirs in zip(network.split(gradient), network.split(expected)):  # w, τ, b
        for h, layer in enumerate(theirs):
            assert np.abs(layer).max() > 1e-3
            np.testing.assert_allclose(ours[h], layer, rtol=1e-3, atol=2e-5)


@pytest.mark.parametrize(("tau", "inwards"), [(0, 1), (3, -1)])
def test_a_delay_at_its_bound_gets_the_slope_from_inside(tau, inwards):
    network, x, starts, target, weight = problem("1 layer", "tanh", None)
    network.tau[0][:] = tau
    E, gradient, _ = exact.backward(
        network.theta, network.plan, False, x, starts, 0, False, target, weight
    )
    theta = network.theta.astype(float)
    network.split(theta)[1][0][:] += inwards * 1e-6
    expected = oracles.finite_differences(
        lambda theta: oracles.loss(network, theta, np.split(x, starts[1:-1]), target, weight),
        theta,
        step=1e-7,
    )
    np.testing.assert_allclose(gradient, expected, rtol=1e-3, atol=1e-4)


def test_tanh_is_accurate_over_its_whole_range():
    network = Network([1, 1, 1], [1, 1], [1, 1])
    network.w[0][:] = 1
    S = np.r_[-1e5, np.linspace(-12, 12, 4001), 1e5].astype(np.float32)
    np.testing.assert_allclose(network.activities(S)[1][:, 0], np.tanh(S), atol=2e-7)


def test_an_epoch_is_adam_on_batches_of_disguised_tokens():
    rng, skip, size = np.random.default_rng(1), 3, 3
    network, x, starts, target, weight = problem("2 layers", "relu", skip)
    voices = rng.standard_normal((2, 3, 2), np.float32)
    noise = rng.standard_normal((40, 2), np.float32)
    order, noise_at = np.array([2, 0, 3, 1]), np.array([4, 9, 0, 7])

    plain = problem("2 layers", "relu", skip)[0]
    adam, losses, scores = Adam(plain, 2, 0.1, 0.2, 0.5), [], np.empty_like(target)
    for step, batch in enumerate((order[:size], order[size:])):
        heard = []
        for n in batch:
            clean, at = x[starts[n] : starts[n + 1]], noise_at[n]
            voice = voices[at % len(voices)]
            heard.append(clean @ voice[:-1] + voice[-1] + noise[at] + noise[at + 1 :][: len(clean)])
        tokens = np.concatenate(heard), np.cumsum([0, *map(len, heard)]), skip, True
        E, gradient, scores[batch] = exact.backward(
            plain.theta, plain.plan, True, *tokens, target[batch], weight[batch] / len(batch)
        )
        exact.adam_step(plain.theta, gradient, adam.state, step, 2)
        losses += [E] * len(batch)

    data = x, starts, skip, target, weight, order, size, voices, noise, noise_at
    state = Adam(network, 2, 0.1, 0.2, 0.5).state
    E, ours = exact.epoch(network.theta, network.plan, True, *data, state, 0, 2)
    assert pytest.approx(np.mean(losses), rel=1e-4) == E
    np.testing.assert_allclose(ours, scores, atol=1e-4)
    np.testing.assert_allclose(network.theta, plain.theta, atol=1e-4)
