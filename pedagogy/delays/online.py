"""The paper's online rule (eq. 1-17): one update after every frame, with rounded delays.

Hidden units are tanh and output units sigmoid. A delay is stored as a real number and rounded on
use, since a stored integer would only ever move on a step of half a frame or more.
"""

import numpy as np

from pedagogy.compiled import compiled

ZERO, HALF, ONE, TWO = np.float32(0), np.float32(0.5), np.float32(1), np.float32(2)


@compiled
def epoch(
    theta: np.ndarray,
    plan: np.ndarray,
    x: np.ndarray,
    starts: np.ndarray,
    skip: int,
    target: np.ndarray,
    weight: np.ndarray,
    order: np.ndarray,
    eta: float,
    eta_1: float,
    as_printed: bool,
) -> tuple[float, np.ndarray]:
    """One pass over the tokens in `order`. Returns the mean of eq. 3 and each token's scores.

    Arrays are laid out as in `exact`. The first `skip` frames of a token only fill the delay
    lines. `as_printed` keeps the minus sign of eq. 12 and 15, which reverses the hidden delays.
    """
    layers, connections, depth = len(plan), plan[0, 5], plan[:, 3].max() + 2
    # All units stand in one row, layer after layer: those of layer h start at column[h].
    column = np.zeros(layers + 2, np.int64)
    for h in range(layers):
        column[h + 1] = column[h] + plan[h, 1]
    units = column[layers + 1] = column[layers] + plan[-1, 0]
    # line[2 * (d * units + i)] is a_i(t - d), and the number after it is the slope a'_i(t - d).
    # Time moves the line's start backwards through `tape`, so that nothing needs shifting.
    row = 2 * units
    longest = (starts[1:] - starts[:-1]).max()
    tape = np.zeros((longest + depth) * row, np.float32)
    source = np.empty(connections, np.uint32)  # where each connection reads when its delay is 0
    for h in range(layers):
        for c in range(plan[h, 0] * plan[h, 1] * plan[h, 2]):
            source[plan[h, 4] + c] = 2 * (column[h] + c // plan[h, 2] % plan[h, 1])
    w, tau = theta[:connections], theta[connections : 2 * connections]
    b = theta[2 * connections :]
    where = np.empty(connections, np.uint32)
    seen = np.empty(connections, np.uint64)  # for each connection, a(t - τ) and a'(t - τ)
    pair = seen.view(np.float32)
    sums, rho = np.zeros(units, np.float32), np.zeros(units, np.float32)
    scores = np.zeros_like(target)
    E, frames = 0.0, 0

    for n in order:
        for t in range(starts[n + 1] - starts[n]):
            line = tape[(longest - 1 - t) * row :]
            pairs = line.view(np.uint64)
            for c in range(connections):
                where[c] = (source[c] + np.int32(tau[c] + HALF) * np.int32(row)) >> 1
            for i in range(column[1]):
                line[2 * i] = x[starts[n] + t, i]

            for h in range(layers):
                fan_in, first = plan[h, 1] * plan[h, 2], plan[h, 4]
                for i in range(2 * column[h], 2 * column[h + 1], 2):  # eq. 13
                    line[i + 1] = line[i] - line[i + row]
                    line[i + row + 1] = HALF * (line[i] - line[i + 2 * row])
                for c in range(np.uint64(first), np.uint64(first + plan[h, 0] * fan_in)):
                    seen[c] = pairs[where[c]]
                for j in range(column[h + 1], column[h + 2]):
                    S = b[j - column[1]]
                    for c in range(np.uint64(first), np.uint64(first + fan_in)):
                        S += w[c] * pair[c + c]  # eq. 2
                    sums[np.uint64(j)] = S
                    first += fan_in
                # Eq. 1 has a loop of its own, so that the sums above need not wait for exp.
                for j in range(np.uint64(column[h + 1]), np.uint64(column[h + 2])):
                    if h == layers - 1:
                        line[j + j] = ONE / (ONE + np.exp(-sums[j]))
                    else:
                        line[j + j] = TWO / (ONE + np.exp(-TWO * sums[j])) - ONE
            if t < skip:
                continue

            for k in range(plan[-1, 0]):
                j = column[layers] + k
                a, miss = line[2 * j], target[n, k] - line[2 * j]
                scores[n, k] += a  # Fig. 5
                E += 0.5 * weight[n] * miss * miss  # eq. 3
                rho[j] = -weight[n] * miss * a * (ONE - a)  # eq. 11
            frames += 1
            for h in range(layers - 1, 0, -1):  # eq. 12, with the sign of eq. 17
                inputs, taps = plan[h, 1], plan[h, 2]
                blame = rho[column[h] : column[h + 1]]
                for i in range(inputs):
                    blame[i] = ZERO
                for p in range(plan[h, 0]):
                    rho_p = rho[np.uint64(column[h + 1] + p)]
                    for q in range(taps):
                        first = plan[h, 4] + p * inputs * taps + q
                        for i in range(inputs):
                            blame[i] += rho_p * w[np.uint64(first + i * taps)]
                for i in range(inputs):
                    blame[i] *= ONE - line[np.uint64(2 * (column[h] + i))] ** 2

            for h in range(layers):
                fan_in, first, D = plan[h, 1] * plan[h, 2], plan[h, 4], np.float32(plan[h, 3])
                sign = -1 if as_printed and (layers - 1 - h) % 2 else 1
                for j in range(column[h + 1], column[h + 2]):
                    w_step, tau_step = np.float32(-eta * rho[j]), np.float32(sign * eta_1 * rho[j])
                    for c in range(np.uint64(first), np.uint64(first + fan_in)):
                        moved = tau[c] + tau_step * w[c] * pair[c + c + np.uint64(1)]  # eq. 14
                        tau[c] = min(moved, D) if moved > ZERO else ZERO  # NaN too becomes 0
                        w[c] += w_step * pair[c + c]  # eq. 16
                    b[j - column[1]] += w_step
                    first += fan_in
    return E / frames, scores
