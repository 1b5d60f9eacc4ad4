"""From phone tokens to the frames that a delay network reads."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.fft import dct

from pedagogy.speech import SAMPLE_RATE, Token, hz_to_mel, mel_filterbank
from pedagogy.speech.features import COEFFICIENTS

MFCCS = COEFFICIENTS
RAMP = 5  # frames from a phone's edge at which a timing ramp levels off


def check_tokens(tokens: Sequence[Token]) -> list[Token]:
    """Return `tokens` as a list, or say why they are not tokens."""
    if isinstance(tokens, Token):
        raise TypeError("Expected a sequence of tokens: put a single token in a list, [token].")
    tokens = list(tokens)
    if not tokens:
        raise ValueError("There are no tokens to work on.")
    for token in tokens:
        if not isinstance(token, Token):
            raise TypeError(f"Expected tokens from corpus.tokens(), not {type(token).__name__}.")
    return tokens


def closure_conventions(tokens: list[Token]) -> set[bool]:
    """Whether the stops among `tokens` include their closure: {True}, {False}, both, or empty."""
    return {token.closure for token in tokens if token.closure is not None}


def encode(
    tokens: list[Token], context: int, timing: bool, subtract_mean: float
) -> tuple[np.ndarray, np.ndarray]:
    """Lay the tokens end to end: float32 x (frames, inputs), and where each starts (tokens + 1,).

    Each token brings `context` frames on both sides, less the share `subtract_mean` of its
    recording's mean frame. `timing` adds three inputs to the 13 MFCCs: a mark that is 1 inside
    the phone, and two ramps from -1 to 1 that cross zero at its first and at its last frame.
    """
    pieces = [token.with_context(context) for token in tokens]
    lengths = np.array([len(piece) for piece in pieces], np.int64)
    starts = np.concatenate([[0], lengths.cumsum()])
    x = np.concatenate(pieces, dtype=np.float32)
    if x.shape[1:] != (MFCCS,) or lengths.min() <= 2 * context:
        raise ValueError(f"Each token needs at least one frame of {MFCCS} MFCCs.")
    if subtract_mean:
        means = np.array([token.recording_mean for token in tokens])
        x -= np.repeat(np.float32(subtract_mean) * means, lengths, axis=0)
    if timing:
        n = np.repeat(lengths - 2 * context, lengths)
        t = np.arange(len(x)) - np.repeat(starts[:-1] + context, lengths)
        ramps = np.clip(np.array([t, t - (n - 1)], np.float32) / RAMP, -1, 1)
        x = np.column_stack([x, (t >= 0) & (t < n), *ramps])
    if not np.isfinite(x).all():
        token = tokens[np.searchsorted(starts, np.isfinite(x).all(axis=1).argmin(), "right") - 1]
        raise ValueError(
            f"/{token.phone}/ at {token.start:.2f} s of {token.path} holds NaN or infinity."
        )
    return x, starts


def mean_and_scale(x: np.ndarray, halfway: bool) -> tuple[np.ndarray, np.ndarray]:
    """The float32 mean and standard deviation of each input, for (x - mean) / scale.

    High MFCCs vary little and tell little, and unit variance makes them as loud as the low ones.
    `halfway` moves each MFCC's scale halfway (in logarithms) to the mean scale of all 13.
    """
    mean, scale = x.mean(axis=0, dtype=float), x.std(axis=0, dtype=float)
    scale[scale < 1e-6] = 1
    if halfway:
        logs = np.log(scale[:MFCCS])
        scale[:MFCCS] = np.exp((logs + logs.mean()) / 2)
    return mean.astype(np.float32), scale.astype(np.float32)


@lru_cache(maxsize=64)
def warp(stretch: float) -> np.ndarray:
    """The (13, 13) matrix for which `mfccs @ matrix` has every frequency multiplied by `stretch`.

    A shorter vocal tract raises all its resonances by one factor. The matrix turns MFCCs back into
    log energies in mel bands, reads each band at its frequency / `stretch`, and transforms again.
    """
    hz = np.arange(SAMPLE_RATE // 2)
    centres = hz[mel_filterbank(hz).argmax(axis=1)]
    cosines = dct(np.eye(len(centres)), norm="ortho", axis=0)[:MFCCS]
    moved = [np.interp(hz_to_mel(centres / stretch), hz_to_mel(centres), row) for row in cosines]
    return np.array(moved) @ cosines.T


def voices(amount: float, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Seven warps, from exp(-amount) to exp(amount), for inputs that are (x - mean) / scale.

    Returns float32 (7, inputs + 1, inputs). Voice v turns a frame into frame @ v[:-1] + v[-1].
    """
    maps = []
    for stretch in np.exp(np.linspace(-amount, amount, 7)):
        matrix = np.eye(len(mean))
        matrix[:MFCCS, :MFCCS] = warp(stretch)
        maps.append(np.vstack([scale[:, None] * matrix, mean @ matrix - mean]) / scale)
    return np.array(maps, np.float32)
