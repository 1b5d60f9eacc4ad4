"""Pictures of a recording with its labels, and what a classifier heard in each."""

from collections.abc import Sequence

import numpy as np

from pedagogy.classroom.panel import Panel
from pedagogy.classroom.picture import Picture
from pedagogy.classroom.plots.sound import spectrogram_panel
from pedagogy.speech import SAMPLE_RATE, Recording, Tokens
from pedagogy.speech.audio import read_audio

STRETCH_S = 1.5  # as much speech as leaves room to write each phone
WORD, LABEL, HEARD = -0.9, -2.3, -3.7  # heights of the three lines of text, below 0 kHz
TICKS = {HEARD: "heard", LABEL: "label", WORD: "word", 2: "2", 4: "4", 6: "6", 8: "8"}


def stretch(recording: Recording, start: float) -> np.ndarray:
    """STRETCH_S seconds of sound from `start`, with silence past the recording's end."""
    samples = read_audio(recording.path, start, start + STRETCH_S)
    return np.pad(samples, (0, max(round(STRETCH_S * SAMPLE_RATE) - len(samples), 0)))


def aligned_panel(
    recording: Recording, tokens: Tokens, heard: Sequence[str], start: float
) -> Panel:
    """A spectrogram from `start` seconds, over its words, its labels and the phones `heard`."""
    panel = spectrogram_panel(stretch(recording, start), f"From {start:.2f} s", hop_ms=3)
    panel.xlim, panel.ylim, panel.yticks = (0, 1000 * STRETCH_S), (HEARD - 0.8, 8), TICKS

    def write(begin: float, end: float, height: float, words: str, colour: str = "black") -> None:
        if 0 <= (middle := (begin + end) / 2 - start) < STRETCH_S:
            size = 9 if end - begin >= 0.03 else 6.5
            panel.text(1000 * middle, height, words[:20], colour, size=size)

    for begin, end, word in recording.words:
        write(begin, end, WORD, word, "blue")
    for token, answer in zip(tokens, heard):
        write(token.start, token.end, LABEL, token.phone)
        write(token.start, token.end, HEARD, answer, "black" if answer == token.phone else "red")
    edges = np.unique([(token.start, token.end) for token in tokens]) - start
    edges = 1000 * edges[(edges >= 0) & (edges <= STRETCH_S)]
    heights = np.tile([0, 8, np.nan], len(edges))  # NaN lifts the pen
    return panel.line(np.repeat(edges, 3), heights, colour="orange", width=0.9)


def aligned_picture(
    recording: Recording, tokens: Tokens, heard: Sequence[str], notes: Sequence[str] = ()
) -> Picture:
    """Up to three stretches of a recording from its first phone, with all of its sound."""
    first = max(tokens[0].start - 0.05, 0)
    starts = np.arange(first, tokens[-1].end, STRETCH_S)
    if len(starts) > 3:
        notes = [*notes, f"Only the first {3 * STRETCH_S} s of speech are drawn."]
    right = np.sum(tokens.phones == heard)
    return Picture(
        *[[aligned_panel(recording, tokens, heard, start)] for start in starts[:3]],
        caption="\n".join([f"The network agrees with {right} of {len(tokens)} labels.", *notes]),
        height=250,
        sounds={"the recording": recording.audio()},
    )


def notice(headline: str, details: str = "") -> Picture:
    """A picture that holds only a message."""
    panel = Panel("", xlim=(0, 1), ylim=(0, 1)).text(0.5, 0.5, headline, size=13)
    return Picture(panel, caption=details, height=110)
