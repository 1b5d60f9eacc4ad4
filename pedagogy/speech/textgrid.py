"""Praat's TextGrids, read by Praat's own code (parselmouth), which loads on first use."""

import re
from pathlib import Path

from pedagogy.speech.problems import FileProblem, some

Label = tuple[float, float, str]

# Aligners put the speaker first, as in "Anna - phones". MAU and ORT are the names in MAUS.
PHONE_TIER = re.compile(r"(.*[-_ ])?(phones?|phonemes?|phn)|mau", re.IGNORECASE)
WORD_TIER = re.compile(r"(.*[-_ ])?(words?|wrd)|ort(-mau)?", re.IGNORECASE)
_ROW = re.compile(r"^([-+.e\d]+)\t(.*?)\t([-+.e\d]+)$", re.MULTILINE | re.DOTALL)


def read_textgrid(path: Path, tier: str | None = None) -> tuple[list[Label], list[Label]]:
    """The intervals of the phone tier (or of `tier`), and of the word tier if there is just one."""
    import parselmouth
    from parselmouth.praat import call

    def intervals(number: int) -> list[Label]:
        table = call(
            call(grid, "Extract one tier", number), "Down to Table", False, 17, False, False
        )
        rows = _ROW.findall(call(table, "List", False))
        return [
            (float(start), float(end), text.strip()) for start, text, end in rows if text.strip()
        ]

    try:
        grid = parselmouth.read(str(path))
        if re.search(rb"xm(in|ax) = \d+,\d", path.read_bytes()):  # Praat would read 1,5 as 1.
            raise FileProblem(path, "its times have decimal commas: replace them with points")
        if not isinstance(grid, parselmouth.TextGrid):
            raise FileProblem(path, f"not a TextGrid but a {grid.class_name}")
        numbers = range(1, call(grid, "Get number of tiers") + 1)
        names = {
            number: call(grid, "Get tier name", number).strip()
            for number in numbers
            if call(grid, "Is interval tier", number)
        }
        words = [number for number, name in names.items() if WORD_TIER.fullmatch(name)]
        phones = intervals(_choose_tier(path, names, tier))
        return phones, intervals(words[0]) if len(words) == 1 else []
    except parselmouth.PraatError as error:
        cause = str(error).splitlines()[0].replace(str(path), path.name).rstrip(".")
        raise FileProblem(path, f"truncated, or not a TextGrid (Praat says: {cause})") from None


def _choose_tier(path: Path, names: dict[int, str], tier: str | None) -> int:
    if tier is None:
        found = [number for number, name in names.items() if PHONE_TIER.fullmatch(name)]
    else:
        found = [number for number, name in names.items() if name == tier]
        found = found or [number for number, name in names.items() if name.lower() == tier.lower()]
    if len(found) == 1:
        return found[0]
    wanted = "phone tier" if tier is None else f"tier named {tier!r}"
    listed = some(repr(names[number]) for number in found or names) or "no interval tiers"
    count = "more than one" if found else "no"
    raise FileProblem(path, f"{count} {wanted}; it has {listed}: choose one with tier=")


def format_textgrid(tiers: dict[str, list[Label]], duration: float) -> str:
    """The text of a TextGrid in Praat's long form. Each tier must cover 0 to `duration`."""
    span = f"xmin = 0\nxmax = {duration}"
    lines = [f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{span}']
    lines.append(f"tiers? <exists>\nsize = {len(tiers)}\nitem []:")
    for number, (name, labels) in enumerate(tiers.items(), 1):
        lines.append(f'item [{number}]:\nclass = "IntervalTier"\nname = "{name}"\n{span}')
        lines.append(f"intervals: size = {len(labels)}")
        for index, (start, end, text) in enumerate(labels, 1):
            quoted = text.replace('"', '""')
            lines.append(f'intervals [{index}]:\nxmin = {start}\nxmax = {end}\ntext = "{quoted}"')
    return "\n".join(lines) + "\n"
