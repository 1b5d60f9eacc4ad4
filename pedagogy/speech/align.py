"""Give recordings that have only a transcript a TextGrid of phones."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from pedagogy.progress import progress
from pedagogy.speech.audio import SAMPLE_RATE, read_audio
from pedagogy.speech.files import AUDIO, Files, existing_folder, find_recordings
from pedagogy.speech.labels import read_lines, read_tiers, read_transcript
from pedagogy.speech.loading import first_usable, read_header, sort_texts
from pedagogy.speech.problems import FileProblem, describe, printable, some
from pedagogy.speech.sphinx import Aligner
from pedagogy.speech.textgrid import format_textgrid

PRONUNCIATIONS = "pronunciations.txt"
MAX_SECONDS = 120  # PocketSphinx's memory grows with the square of a recording's length.
MAX_WORDS_PER_SECOND = 10
MAX_MISFIT = 90


@dataclass(repr=False)
class Report:
    """What `align_folder` did. `failed` gives the `path` and `reason` of each failure."""

    folder: Path
    written: list[Path] = field(default_factory=list)
    already_labelled: list[Path] = field(default_factory=list)
    failed: list[FileProblem] = field(default_factory=list)
    missing_words: set[str] = field(default_factory=set)

    def __repr__(self) -> str:
        lines = [f"TextGrids written: {len(self.written):,}"]
        if self.already_labelled:
            lines.append(f"Already labelled, and left alone: {len(self.already_labelled):,}")
        if self.failed:
            lines.append(f"Not aligned: {len(self.failed):,}")
            lines += [f"  {line}" for line in describe(self.failed, self.folder, len(self.failed))]
        if words := sorted(self.missing_words):
            lines.append(f"Words missing from the dictionary: {some(words, len(words))}")
            lines.append(
                f"Spell numbers out. Put other words in {printable(self.folder.name)}/"
                f"{PRONUNCIATIONS}, one to a line (numba N AH1 M B AH0), and align again."
            )
        return "\n".join(lines)


def align_folder(folder: str | Path, *, check_fit: bool = True) -> Report:
    """Write x.TextGrid beside each recording x that has a transcript (x.txt or x.lab).

    The speech must be English. A recording that has labels is left alone. So is one whose sound
    fits its transcript badly, unless `check_fit` is False.
    """
    report = Report(existing_folder(folder))
    problems: list[FileProblem] = []
    found = find_recordings(report.folder, problems)
    if not found:
        raise ValueError(f"{report.folder} holds no audio files (.wav, .flac, ...).")
    report.failed += [problem for problem in problems if not problem.harmless]
    aligner = Aligner()
    _learn_pronunciations(aligner, report.folder / PRONUNCIATIONS)
    for files in progress(found, "Aligning"):
        try:
            _align(aligner, files, check_fit, report)
        except FileProblem as problem:
            report.failed.append(FileProblem(*problem.args))
    return report


def split_words(text: str) -> list[str]:
    """Words as the dictionary spells them: in lower case, with no accents or punctuation."""
    text = unicodedata.normalize("NFKD", text.lower().replace("’", "'"))
    text = "".join(c for c in text if not unicodedata.combining(c))
    return re.findall(r"\w+(?:'\w+)*", text)


def _learn_pronunciations(aligner: Aligner, path: Path) -> None:
    if not path.is_file() or path.stat().st_size == 0:
        return
    for number, line in read_lines(path):
        spelling, *phones = line.split()
        words = split_words(spelling)
        if len(words) != 1 or not phones or not aligner.learn(words[0], phones):
            reason = f"line {number} should be one word and its ARPAbet phones, not {line[:40]!r}"
            raise FileProblem(path, reason)


def _align(aligner: Aligner, files: Files, check_fit: bool, report: Report) -> None:
    labels, transcripts = sort_texts(files)
    path, rate, duration = first_usable(files.having(*AUDIO), read_header, [])
    if labels:
        try:
            first_usable(labels, lambda path: read_tiers(path, rate), [])
        except FileProblem as problem:
            advice = "it is left alone; move it away to align afresh"
            raise FileProblem(problem.path, f"{problem.reason} ({advice})") from None
        report.already_labelled.append(path)
        return
    if not transcripts:
        raise FileProblem(path, "no transcript (.txt or .lab) of the same name lies beside it")
    if duration > MAX_SECONDS:
        raise FileProblem(path, f"longer than the aligner's limit of {MAX_SECONDS} s: split it")
    samples = read_audio(path)
    if not samples.any():
        raise FileProblem(path, "holds nothing but silence")

    transcript = transcripts[0]
    words = split_words(read_transcript(transcript))
    if not words:
        raise FileProblem(transcript, "holds no words")
    if len(words) > MAX_WORDS_PER_SECOND * duration:
        raise FileProblem(transcript, f"too many words for {duration:.2f} s of sound")
    if missing := {word for word in words if not aligner.knows(word)}:
        report.missing_words |= missing
        raise FileProblem(transcript, f"not in the dictionary: {some(sorted(missing))}")

    alignment = aligner.align(samples, words)
    if alignment is None:
        raise FileProblem(transcript, "does not match the sound: is it the right transcript?")
    if check_fit and alignment.misfit > MAX_MISFIT:
        where = f"does not match the sound near {alignment.misfit_at:.1f} s"
        raise FileProblem(transcript, f"{where}: is a word wrong or missing?")

    tiers = {"words": alignment.words, "phones": alignment.phones}
    target = transcript.with_suffix(".TextGrid")
    try:
        with target.open("x", encoding="utf-8") as file:  # "x" never overwrites.
            file.write(format_textgrid(tiers, len(samples) / SAMPLE_RATE))
    except OSError as error:
        raise FileProblem(target, f"cannot be written ({error.strerror})") from None
    report.written.append(target)
