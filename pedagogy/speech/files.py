"""Find the recordings in a folder, and the files that belong to each."""

import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from pedagogy.speech.problems import FileProblem

# In order of preference. The last audio formats cannot be read, but deserve an explanation.
AUDIO = (
    *(".wav", ".flac", ".sph", ".nist", ".aiff", ".aif", ".au", ".caf"),
    *(".ogg", ".oga", ".opus", ".mp3"),
    *(".m4a", ".mp4", ".aac", ".webm", ".wma", ".amr", ".3gp", ".wv1", ".wv2"),
)
LABELS = (".phn", ".textgrid", ".lab")
KNOWN = (*AUDIO, *LABELS, ".wrd", ".txt")
# Folders that sort one speaker's files by kind, as in speaker/wav/x.wav and speaker/lab/x.lab.
KINDS = {"wav", "wavs", "audio", "lab", "labels", "textgrid", "textgrids"}
MAX_FILES = 500_000


@dataclass
class Files:
    """The files that share one name. `part` is "train" or "test" under a folder so named."""

    name: str
    speaker: str
    part: str | None
    paths: list[Path] = field(default_factory=list)

    def having(self, *suffixes: str) -> list[Path]:
        """The paths with these suffixes, in the order of the suffixes."""
        found = [path for path in self.paths if path.suffix.lower() in suffixes]
        return sorted(found, key=lambda path: (suffixes.index(path.suffix.lower()), len(path.name)))


def stem(path: Path) -> str:
    """The name that SA1.WAV, SA1.WAV.wav and sa1.phn share."""
    name, suffix = os.path.splitext(path.stem)
    return _plain(name if suffix.lower() in AUDIO else path.stem)


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def existing_folder(folder: str | Path) -> Path:
    """`folder` as an absolute path, so that recordings are still found after a change of folder."""
    path = Path(folder).expanduser().resolve()
    if path.is_file():
        raise NotADirectoryError(f"{path} is a file: give the folder that holds the recordings.")
    if not path.is_dir():
        raise FileNotFoundError(f"There is no folder {path}.")
    return path


def find_recordings(folder: Path, problems: list[FileProblem]) -> list[Files]:
    """Group the files under `folder` by recording. What is passed over is added to `problems`."""
    groups: dict[tuple[str, ...], Files] = {}
    for path in _walk(folder, problems):
        below = [_plain(part) for part in path.relative_to(folder).parts[:-1]]
        if below and below[-1] in KINDS:
            below.pop()
        key = (_plain(folder.name), *below, stem(path))
        if key not in groups:
            groups[key] = _identify(*key)
        groups[key].paths.append(path)
    found = []
    for _, files in sorted(groups.items()):
        if files.having(*AUDIO):
            found.append(files)
        else:
            reason = "no recording of the same name lies beside it"
            problems += [FileProblem(path, reason) for path in files.having(*LABELS)]
    return found


def _identify(*parts: str) -> Files:
    *folders, name = parts
    part = next((folder for folder in reversed(folders) if folder in ("train", "test")), None)
    # Copies of TIMIT may put the speaker in the file's name, or the dialect in the folder's.
    if flat := re.fullmatch(
        r"(?:(train|test)[_-])?(?:dr\d[_-])?([fm]\w{3}\d)[_-](s[aix]\d+)", name
    ):
        return Files(flat[3], flat[2], flat[1] or part)
    return Files(name, re.sub(r"^dr\d[_-]", "", folders[-1]), part)


def _walk(folder: Path, problems: list[FileProblem]) -> list[Path]:
    """Every file of a known kind, following each link to a folder once."""

    def unreadable(error: OSError) -> None:
        problems.append(FileProblem(Path(error.filename), f"cannot be opened ({error.strerror})"))

    def visible(path: Path) -> bool:
        hidden = path.name.startswith(".") or path.name == "__MACOSX"
        if hidden:
            problems.append(FileProblem(path, "hidden or system file", harmless=True))
        return not hidden

    paths, seen, count = [], set(), 0
    for name, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        here = Path(name)
        if (real := here.resolve()) in seen:
            problems.append(FileProblem(here, "a link to a folder already read", harmless=True))
            folders.clear()
            continue
        seen.add(real)
        count += len(files) + len(folders)
        if count > MAX_FILES:
            raise ValueError(f"{folder} holds over {MAX_FILES:,} files: choose a folder within it.")
        folders[:] = [name for name in sorted(folders) if visible(here / name)]
        for path in (here / name for name in sorted(files)):
            if visible(path) and path.suffix.lower() in KNOWN:
                if path.is_file():
                    paths.append(path)
                else:
                    problems.append(FileProblem(path, "a broken link, or not an ordinary file"))
    return paths
