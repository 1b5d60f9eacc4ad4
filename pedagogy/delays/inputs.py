"""From phone tokens to the frames that a delay network reads."""

from collections.abc import Sequence

import numpy as np

from pedagogy.speech import Token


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
    tokens: list[Token], context: int, timing: bool, subtract_mean: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Lay the tokens end to end: float32 x (frames, inputs), and where each starts (tokens + 1,).

    Each token brings `context` frames on both sides.
    """
    pieces = [token.with_context(context) for token in tokens]
    lengths = np.array([len(piece) for piece in pieces], np.int64)
    starts = np.concatenate([[0], lengths.cumsum()])
    x = np.concatenate(pieces, dtype=np.float32)
    if subtract_mean:
        x -= np.repeat([token.recording_mean for token in tokens], lengths, axis=0)
    if timing:
        n = np.repeat(lengths - 2 * context, lengths)
        t = np.arange(len(x)) - np.repeat(starts[:-1] + context, lengths)
        inside = (t >= 0) & (t < n)
        position = np.clip((2 * t + 1) / n - 1, -1, 1)
        duration = np.repeat(np.log([token.duration for token in tokens]), lengths)
        x = np.column_stack([x, inside, position, duration]).astype(np.float32)
    if not np.isfinite(x).all():
        token = tokens[np.searchsorted(starts, np.isfinite(x).all(axis=1).argmin(), "right") - 1]
        raise ValueError(f"/{token.phone}/ at {token.start:.2f} s of {token.path} holds NaN or infinity.")
    return x, starts
