"""Read a recording as mono samples at 16 kHz."""

from pathlib import Path

import numpy as np
import soundfile

SAMPLE_RATE = 16_000


def read_audio(path: Path, start: float = 0.0, end: float | None = None) -> np.ndarray:
    """The samples from `start` to `end` seconds."""
    stop = None if end is None else round(end * SAMPLE_RATE)
    first = round(max(start, 0) * SAMPLE_RATE)
    return soundfile.read(path, start=first, stop=stop, dtype="float32")[0]
