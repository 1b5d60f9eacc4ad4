"""What can be wrong with a user's file, and how to say so."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

SHOWN = 12  # A report names this many causes, or files for one cause, and counts the rest.


class FileProblem(ValueError):
    """A file that cannot be used, or not all of it. `harmless` means that no speech was lost."""

    def __init__(self, path: Path, reason: str, harmless: bool = False) -> None:
        super().__init__(path, reason, harmless)
        self.path, self.reason, self.harmless = path, reason, harmless

    def __str__(self) -> str:
        return printable(f"{self.path}: {self.reason}")


def printable(text: str) -> str:
    """Spell out control characters, so that a file name cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def some(items: Iterable[str], limit: int = SHOWN) -> str:
    """The first few items, and how many more there are."""
    items = list(items)
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return printable(", ".join(items[:limit])) + more


def describe(problems: Iterable[FileProblem], folder: Path, limit: int = SHOWN) -> list[str]:
    """One line for each of the first `limit` causes, the serious ones first."""
    files = defaultdict(list)
    for problem in sorted(problems, key=lambda problem: problem.harmless):
        files[problem.reason].append(problem.path.relative_to(folder).as_posix())
    lines = [f"{some(names)}: {printable(reason)}" for reason, names in files.items()]
    more = [f"... and {len(lines) - limit:,} more"] if len(lines) > limit else []
    return lines[:limit] + more
