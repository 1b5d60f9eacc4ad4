"""Fractional delays and the exact gradient through time, as compiled loops.

Eq. 2 reads a_i(t - τ) once for each connection. With linear interpolation that is a weighted sum
of two whole-frame delays, so all the connections of a layer fold into one matrix, its *kernel*,
and eq. 2 for every unit at every time is one matrix product:

    S = windows @ kernel.T

Row t of `windows` holds frames t - D, ..., t of the layer's input side by side (D is the largest
delay allowed), then a 1 for the bias. Each step below is followed by its derivative.

Sequences lie end to end in one (frames, channels) float32 array, and sequence n runs from
`starts[n]` to `starts[n + 1]`. Activity before a sequence starts is zero. `theta` and `plan` are
those of a `Network`, which checks every shape before it calls these loops.
"""

import numpy as np

from pedagogy.compiled import compiled

ZERO, ONE = np.float32(0), np.float32(1)


@compiled
def _kernel(theta: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """Share each weight between the two whole delays that lie either side of its τ."""
    units, inputs, taps, D, w, tau, b = layer
    kernel = np.zeros((units, (D + 1) * inputs + 1), np.float32)
    for j in range(units):
        row = kernel[j]
        for i in range(inputs):
            for _ in range(taps):
                w_c, tau_c = theta[np.uint64(w)], theta[np.uint64(tau)]
                d = min(int(tau_c), D - 1)
                further = w_c * (tau_c - np.float32(d))
                row[np.uint64((D - d) * inputs + i)] += w_c - further
                row[np.uint64((D - d - 1) * inputs + i)] += further
                w, tau = w + 1, tau + 1
        row[-1] = theta[b + j]
    return kernel


@compiled
def _kernel_back(
    d_kernel: np.ndarray, theta: np.ndarray, layer: np.ndarray, gradient: np.ndarray
) -> None:
    """Turn ∂E/∂kernel into ∂E/∂w (eq. 16), ∂E/∂τ (eq. 8) and ∂E/∂b."""
    units, inputs, taps, D, w, tau, b = layer
    for j in range(units):
        row = d_kernel[j]
        for i in range(inputs):
            for _ in range(taps):
                w_c, tau_c = theta[np.uint64(w)], theta[np.uint64(tau)]
                d = min(int(tau_c), D - 1)
                near = row[np.uint64((D - d) * inputs + i)]  # Σ_t ρ(t) a(t - d)
                change = row[np.uint64((D - d - 1) * inputs + i)] - near  # -Σ_t ρ(t) a'(t - τ)
                gradient[np.uint64(w)] = near + (tau_c - np.float32(d)) * change
                gradient[np.uint64(tau)] = w_c * change
                w, tau = w + 1, tau + 1
        gradient[b + j] = row[-1]


@compiled
def _windows(a: np.ndarray, starts: np.ndarray, D: int, idle: int) -> np.ndarray:
    """For each frame but a sequence's first `idle`, the last D + 1 frames side by side, and a 1."""
    inputs = a.shape[1]
    width = (D + 1) * inputs
    windows = np.empty((len(a) - idle * (len(starts) - 1), width + 1), np.float32)
    flat = a.reshape(-1)
    for n in range(len(starts) - 1):
        for t in range(starts[n] + idle, starts[n + 1]):
            window = windows[t - idle * (n + 1)]
            silent = max(starts[n] - (t - D), 0) * inputs
            for c in range(silent):
                window[c] = ZERO
            row, past = window[silent:], flat[(t - D) * inputs + silent :]
            for c in range(width - silent):
                row[c] = past[c]
            window[width] = ONE
    return windows


@compiled
def _windows_back(d_windows: np.ndarray, starts: np.ndarray, D: int, d_a: np.ndarray) -> None:
    """Send the error of time t back to the times that it read: this is what eq. 12 leaves out."""
    inputs = d_a.shape[1]
    flat = d_a.reshape(-1)
    for n in range(len(starts) - 1):
        for t in range(starts[n], starts[n + 1]):
            silent = max(starts[n] - (t - D), 0) * inputs
            row, past = d_windows[t, silent:], flat[(t - D) * inputs + silent :]
            for c in range((D + 1) * inputs - silent):
                past[c] += row[c]


@compiled
def _mean_windows(a: np.ndarray, starts: np.ndarray, D: int, skip: int) -> np.ndarray:
    """The mean of each sequence's windows, leaving out its first `skip` frames.

    The last layer is linear and a score is a mean over time, so the mean can be taken first.
    The layer then runs once for each token, not once for each frame.
    """
    inputs = a.shape[1]
    means = np.ones((len(starts) - 1, (D + 1) * inputs + 1), np.float32)
    total = np.empty(inputs, np.float32)
    for n in range(len(starts) - 1):
        first, end = starts[n] + skip, starts[n + 1]
        share = ONE / np.float32(end - first)
        total[:] = ZERO
        for t in range(first, end):
            for i in range(inputs):
                total[i] += a[t, i]
        for d in range(D + 1):  # one more frame of delay drops the newest frame and adds an older
            mean = means[n, (D - d) * inputs :]
            newest, older = max(end - d - 1, 0), max(first - d - 1, 0)
            drop = np.float32(end - d > starts[n])
            add = np.float32(first - d > starts[n])
            for i in range(inputs):
                mean[i] = share * total[i]
                total[i] += add * a[older, i] - drop * a[newest, i]
    return means


@compiled
def _mean_windows_back(
    d_means: np.ndarray, starts: np.ndarray, D: int, skip: int, d_a: np.ndarray
) -> None:
    """Frame t receives the error of every delay d for which t + d is a scored frame."""
    inputs = d_a.shape[1]
    total = np.empty(inputs, np.float32)
    for n in range(len(starts) - 1):
        first, end = starts[n] + skip, starts[n + 1]
        share = ONE / np.float32(end - first)
        total[:] = ZERO
        for t in range(end - 1, max(first - D, starts[n]) - 1, -1):
            if end - 1 - t <= D:
                enters = d_means[n, (D - (end - 1 - t)) * inputs :]
                for i in range(inputs):
                    total[i] += enters[i]
            if t < first:
                leaves = d_means[n, (D - (first - 1 - t)) * inputs :]
                for i in range(inputs):
                    total[i] -= leaves[i]
            for i in range(inputs):
                d_a[t, i] = share * total[i]


@compiled
def _activate(S: np.ndarray, relu: bool) -> None:
    """Replace S by f(S) (eq. 1)."""
    s = S.reshape(-1)
    if relu:
        for c in range(len(s)):
            s[c] = ZERO if s[c] < ZERO else s[c]
        return
    # tanh(S/2) as a ratio of polynomials, then the double-angle formula. This is tanh to within
    # 1e-7, and unlike the C library's it runs on many numbers at once.
    for c in range(len(s)):
        x = min(max(0.5 * s[c], -4.5), 4.5)
        q = x * x
        top = x * (135135 + q * (17325 + q * (378 + q)))
        bottom = 135135 + q * (62370 + q * (3150 + q * 28))
        s[c] = 2 * top * bottom / (bottom * bottom + top * top)


@compiled
def _activate_back(d_a: np.ndarray, a: np.ndarray, relu: bool) -> None:
    """Multiply ∂E/∂a by f'(S), which makes it ρ (eq. 10)."""
    d, f = d_a.reshape(-1), a.reshape(-1)
    for c in range(len(d)):
        d[c] *= np.float32(f[c] > ZERO) if relu else ONE - f[c] * f[c]


@compiled
def _trim(plan: np.ndarray, starts: np.ndarray, skip: int) -> tuple[int, np.ndarray]:
    """How many of a sequence's first hidden frames reach no score, and `starts` without them."""
    idle = skip if len(plan) > 1 else 0
    for h in range(1, len(plan)):
        idle = max(idle - plan[h, 3], 0)
    trimmed = np.empty(len(starts), np.int64)
    for n in range(len(starts)):
        trimmed[n] = starts[n] - idle * n
    return idle, trimmed


@compiled
def forward(
    theta: np.ndarray,
    plan: np.ndarray,
    relu: bool,
    x: np.ndarray,
    starts: np.ndarray,
    skip: int,
    pooled: bool,
) -> tuple[list[np.ndarray], list[np.ndarray], list[np.ndarray]]:
    """Eq. 1-2. Returns the activities (input first, linear output last), windows and kernels.

    With `pooled`, the output has one row for each sequence: its mean after `skip` frames.
    Hidden frames too early to affect that mean are left out. Without `pooled`, `skip` is 0.
    """
    idle, trimmed = _trim(plan, starts, skip)
    a, windows, kernels = [x], [x][:0], [x][:0]
    for h in range(len(plan)):
        last, D = h == len(plan) - 1, plan[h, 3]
        if last and pooled:
            windows.append(_mean_windows(a[h], trimmed, D, skip - idle))
        else:
            windows.append(_windows(a[h], trimmed if h else starts, D, 0 if h else idle))
        kernels.append(_kernel(theta, plan[h]))
        a.append(np.dot(windows[h], kernels[h].T))
        if not last:
            _activate(a[h + 1], relu)
    return a, windows, kernels


@compiled
def _loss(
    output: np.ndarray, target: np.ndarray, weight: np.ndarray, softmax: bool
) -> tuple[float, np.ndarray]:
    """The weighted sum over rows of cross-entropy or squared error (eq. 3), and its ρ (eq. 11)."""
    rho = np.empty_like(output)
    classes = output.shape[1]
    E = 0.0
    for n in range(len(output)):
        if softmax:
            top, total = output[n, 0], ZERO
            for j in range(classes):
                top = max(top, output[n, j])
            for j in range(classes):
                rho[n, j] = np.exp(output[n, j] - top)
                total += rho[n, j]
            offset = top + np.log(total)
            for j in range(classes):
                E += weight[n] * target[n, j] * (offset - output[n, j])
                rho[n, j] = weight[n] * (rho[n, j] / total - target[n, j])
        else:
            for j in range(classes):
                E += 0.5 * weight[n] * (target[n, j] - output[n, j]) ** 2
                rho[n, j] = -weight[n] * (target[n, j] - output[n, j])
    return E, rho


@compiled
def backward(
    theta: np.ndarray,
    plan: np.ndarray,
    relu: bool,
    x: np.ndarray,
    starts: np.ndarray,
    skip: int,
    pooled: bool,
    target: np.ndarray,
    weight: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The loss, its gradient (laid out as `theta`) and the output.

    The loss is cross-entropy on each sequence's scores if `pooled`, else squared error by frame.
    """
    a, windows, kernels = forward(theta, plan, relu, x, starts, skip, pooled)
    E, rho = _loss(a[-1], target, weight, pooled)
    idle, trimmed = _trim(plan, starts, skip)
    gradient = np.empty_like(theta)
    for h in range(len(plan) - 1, -1, -1):
        _kernel_back(np.dot(rho.T, windows[h]), theta, plan[h], gradient)
        if h > 0:
            d_windows = np.dot(rho, kernels[h])
            rho = np.zeros(a[h].shape, np.float32)
            if pooled and h == len(plan) - 1:
                _mean_windows_back(d_windows, trimmed, plan[h, 3], skip - idle, rho)
            else:
                _windows_back(d_windows, trimmed, plan[h, 3], rho)
            _activate_back(rho, a[h], relu)
    return E, gradient, a[-1]


@compiled
def adam_step(
    theta: np.ndarray, gradient: np.ndarray, state: np.ndarray, step: int, of: int
) -> None:
    """Step number `step` (from 0) of AdamW, at a rate that falls to zero along a cosine.

    The rows of `state` give each parameter's two moments, rate, decay, and two bounds.
    """
    m, v, rate, decay, low, high = state[0], state[1], state[2], state[3], state[4], state[5]
    schedule = np.float32(0.5 + 0.5 * np.cos(np.pi * step / of))
    m_scale = np.float32(1 / (1 - 0.9 ** (step + 1.0)))
    v_scale = np.float32(1 / (1 - 0.999 ** (step + 1.0)))
    for c in range(len(theta)):
        g = gradient[c] + np.float32(1e-15)  # keeps idle moments out of the slow subnormal range
        m[c] += np.float32(0.1) * (g - m[c])
        v[c] += np.float32(0.001) * (g * g - v[c])
    for c in range(len(theta)):
        move = m_scale * m[c] / (np.sqrt(v_scale * v[c]) + np.float32(1e-8)) + decay[c] * theta[c]
        theta[c] -= schedule * rate[c] * move
    for c in range(len(theta)):  # a NaN becomes `low`: a delay must stay safe to index with
        theta[c] = min(theta[c], high[c]) if theta[c] > low[c] else low[c]


@compiled
def epoch(
    theta: np.ndarray,
    plan: np.ndarray,
    relu: bool,
    x: np.ndarray,
    starts: np.ndarray,
    skip: int,
    target: np.ndarray,
    weight: np.ndarray,
    order: np.ndarray,
    batch_size: int,
    voices: np.ndarray,
    noise: np.ndarray,
    noise_at: np.ndarray,
    state: np.ndarray,
    step: int,
    of: int,
) -> tuple[float, np.ndarray]:
    """One pass over the tokens in `order`. Returns the mean loss and each token's scores.

    Each token is heard as if from another speaker: in one of the `voices`, with each input shifted
    by a random amount, and with hiss. `noise` (rows, inputs) supplies both, from row `noise_at[n]`.
    """
    pooled = np.bool_(True)  # for a plain True, numba would compile a second `backward`
    scores = np.empty_like(target)
    E = 0.0
    for first in range(0, len(order), batch_size):
        batch = order[first : first + batch_size]
        at = np.zeros(len(batch) + 1, np.int64)
        d = np.empty((len(batch), target.shape[1]), np.float32)
        share = np.empty(len(batch), np.float32)
        for b, n in enumerate(batch):
            at[b + 1] = at[b] + starts[n + 1] - starts[n]
            share[b] = weight[n] / len(batch)
            for j in range(d.shape[1]):
                d[b, j] = target[n, j]
        heard = np.empty((at[-1], x.shape[1]), np.float32)
        for b, n in enumerate(batch):
            into, voice = heard[at[b] : at[b + 1]], voices[noise_at[n] % len(voices)]
            np.dot(x[starts[n] : starts[n + 1]], voice[:-1], into)
            offset, shift, hiss = voice[-1], noise[noise_at[n]], noise[noise_at[n] + 1 :]
            for t in range(len(into)):
                for i in range(x.shape[1]):
                    into[t, i] += offset[i] + shift[i] + hiss[t, i]
        loss, gradient, output = backward(theta, plan, relu, heard, at, skip, pooled, d, share)
        adam_step(theta, gradient, state, step, of)
        step += 1
        E += loss * len(batch)
        for b, n in enumerate(batch):
            for j in range(d.shape[1]):
                scores[n, j] = output[b, j]
    return E / len(order), scores
