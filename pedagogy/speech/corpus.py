"""A corpus is a folder of labelled recordings."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pedagogy.paths import DATA
from pedagogy.speech.audio import read_audio
from pedagogy.speech.features import mfcc
from pedagogy.speech.labels import read_labels
from pedagogy.speech.phones import CLOSURES, FOLDED, PHONES, join_closures
from pedagogy.speech.recording import Recording
from pedagogy.speech.tokens import CONTEXT, Token, Tokens


@dataclass(repr=False)
class Corpus:
    recordings: list[Recording]

    @property
    def speakers(self) -> list[str]:
        return sorted({recording.speaker for recording in self.recordings})

    def tokens(
        self,
        phones: Iterable[str] | None = None,
        *,
        include_sa: bool = False,
        fold: bool = False,
        merge_closures: bool = False,
        min_duration: float = 0.0,
    ) -> Tokens:
        known = set(FOLDED.values()) if fold else PHONES
        wanted = known if phones is None else set(phones)
        if unknown := wanted - known:
            raise ValueError(f"Unknown phones {sorted(unknown)}: choose from {sorted(known)}.")
        found: list[Token] = []
        for recording in self.recordings:
            if recording.name in ("sa1", "sa2") and not include_sa:
                continue
            labels = join_closures(recording.labels) if merge_closures else recording.labels
            if fold:
                labels = [(start, end, FOLDED.get(phone, "")) for start, end, phone in labels]
            labels = [(a, b, p) for a, b, p in labels if p in wanted and b - a >= min_duration]
            found += recording.cut(labels, merge_closures or not recording.closures_apart)
        if phones is not None and (absent := wanted - {token.phone for token in found}):
            raise ValueError(f"This corpus has no tokens of {sorted(absent)}.")
        return Tokens(found)


def load_corpus(folder: str | Path | None = None) -> Corpus:
    recordings = []
    for phn in sorted(Path(folder or DATA / "timit_sample").rglob("*.phn")):
        path = next(p for s in (".flac", ".opus", ".wav") if (p := phn.with_suffix(s)).exists())
        wrd = phn.with_suffix(".wrd")
        text = phn.with_suffix(".txt").read_text(encoding="utf-8").split(maxsplit=2)[2].strip()
        padded = np.pad(mfcc(read_audio(path)), ((CONTEXT, CONTEXT), (0, 0)), mode="edge")
        padded.flags.writeable = False
        words = read_labels(wrd) if wrd.exists() else []
        recordings.append(
            Recording(phn.stem, phn.parent.name, path, text, read_labels(phn), words, padded)
        )
    apart = any(label[2] in CLOSURES for r in recordings for label in r.labels)
    for recording in recordings:
        recording.closures_apart = apart
    return Corpus(recordings)
