"""The one loop that runs every neuron and sheet: eq. 1-3 and the test for stability."""

import numpy as np

from pedagogy.compiled import compiled


@compiled
def advance(
    e: np.ndarray,
    state: np.ndarray,
    C: np.ndarray,
    wiring: tuple,
    neuron: tuple,
    rule: tuple,
    stop_when_stable: bool,
    logs: tuple,
) -> tuple[int, int, bool]:
    """Run for as many steps as `change` is long, updating `state` and `C` in place.

    `e` has a row for each step, or one row for all. The synapses that leave cell j are numbers
    first[j] to first[j + 1] - 1, and synapse k ends on cell target[k]. A log with no rows is
    not kept. Returns the steps run, the step at which the sheet was first stable (0 if it never
    was), and whether any cell fired in the quiet window that ended there.
    """
    first, target, gain, outputs = wiring
    theta, rho, lam, reset, rate_gain, rate_time = neuron
    alpha, feedback, epsilon, window = rule
    change, feedbacks, spikes, potentials, weights = logs
    U, since_spike, rate = state[0], state[1], state[2]
    n = len(U)
    S = np.empty(n, np.uint8)
    firing = np.empty(n, np.uint32)  # unsigned indices spare numba a test for negative ones
    quiet = stable_at = last_spike = 0
    alive = False

    for t in range(len(change)):
        if len(potentials):
            for i in range(n):
                potentials[t, i] = U[i]

        row = min(t, len(e) - 1)
        for i in range(n):
            fires = (U[i] >= theta) & (since_spike[i] >= rho)  # eq. 1
            S[i] = fires
            since_spike[i] = 1.0 if fires else since_spike[i] + 1.0
            U[i] = (0.0 if fires & reset else lam * U[i]) + e[row, i]  # eq. 2: U and e
        if rate_gain != 0:
            for i in range(n):
                rate[i] += (S[i] - rate[i]) / rate_time
                U[i] += rate_gain * rate[i]  # eq. 2: f

        m = np.uint64(0)  # the cells that fire are firing[:m]
        for i in range(n):
            firing[m] = i
            m += np.uint64(S[i])
        output_spikes = 0.0
        for q in range(m):
            output_spikes += outputs[firing[q]]
        h = 1.0 if output_spikes > 0 or not feedback else -1.0
        last_spike = t + 1 if m else last_spike

        total = 0.0
        for q in range(m):  # only the synapses of cells that fire have anything to do
            j = firing[q]
            g = gain[j]
            for k in range(first[j], first[j + np.uint32(1)]):
                post, c = target[k], C[k]
                U[post] += g * c  # eq. 2: the sum over j
                growth = c * (1.0 - c) * S[post]
                C[k] = c + alpha * h * growth  # eq. 3
                total += growth

        change[t] = alpha * total
        if len(spikes):
            feedbacks[t] = h
            for i in range(n):
                spikes[t, i] = S[i] > 0
        if len(weights):
            for k in range(len(C)):
                weights[t, k] = C[k]

        quiet = quiet + 1 if change[t] < epsilon else 0
        if quiet == window and stable_at == 0:
            stable_at, alive = t + 1, last_spike > t + 1 - window
            if stop_when_stable:
                return stable_at, stable_at, alive
    return len(change), stable_at, alive
