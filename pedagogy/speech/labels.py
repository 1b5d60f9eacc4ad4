"""Read label files."""

from pathlib import Path

Label = tuple[float, float, str]


def read_labels(path: str | Path, tier: str | None = None) -> list[Label]:
    """[(start in s, end in s, label as written), ...]"""
    rows = [line.split() for line in Path(path).read_text(encoding="utf-8").splitlines()]
    return [(int(a) / 16000, int(b) / 16000, label) for a, b, label in rows]
