"""From phone tokens to the frames that a delay network reads."""

from collections.abc import Sequence

import numpy as np

from pedagogy.speech import Token

MFCCS = 13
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
