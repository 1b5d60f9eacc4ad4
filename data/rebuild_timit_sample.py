"""Rebuild timit_sample/, and the aligner's list of stressed vowels, from NLTK's data.

python data/rebuild_timit_sample.py PREFIX/lib/nltk_data/corpora
"""

import argparse
import shutil
from collections import defaultdict
from pathlib import Path

import soundfile

DATA = Path(__file__).resolve().parent


def rebuild_sample(timit: Path) -> None:
    """Copy the labels, and recode the audio without loss."""
    for wav in sorted(timit.glob("dr?-*/*.wav")):
        folder = DATA.joinpath("timit_sample", *wav.parent.name.split("-"))
        folder.mkdir(parents=True, exist_ok=True)
        samples, rate = soundfile.read(wav, dtype="int16")
        soundfile.write(folder / f"{wav.stem}.flac", samples, rate, compression_level=1.0)
        for suffix in (".phn", ".wrd", ".txt"):
            shutil.copyfile(wav.with_suffix(suffix), folder / f"{wav.stem}{suffix}")


def rebuild_stress(cmudict: Path) -> None:
    """List each word that has a stressed AH however it is pronounced, with a digit for each AH."""
    patterns = defaultdict(set)
    for line in (cmudict / "cmudict").read_text(encoding="utf-8").splitlines():
        word, _, *phones = line.lower().split()
        if pattern := "".join(str(int(p != "ah0")) for p in phones if p.startswith("ah")):
            patterns[word].add(pattern)
    readme = (cmudict / "README").read_text(encoding="utf-8").splitlines()
    terms = next(i for i, line in enumerate(readme) if line.startswith("Redistribution and use"))
    notice = [line for line in readme if line.startswith(("The Carnegie", "Copyright"))]
    header = ["Words with a stressed AH, and a digit for each AH: 1 if stressed. Derived from:"]
    lines = [f"# {line}".rstrip() for line in [*header, *notice, "", *readme[terms:]]]
    for word, found in sorted(patterns.items()):
        if word[0].isalpha() and all("1" in pattern for pattern in found):
            lines.append(f"{word} {min(found)}")
    target = DATA.parent / "pedagogy" / "speech" / "stressed_ah.txt"
    target.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds timit/ and cmudict/")
    corpora = parser.parse_args().corpora
    if not ((corpora / "timit").is_dir() and (corpora / "cmudict").is_dir()):
        parser.error(f"{corpora} does not hold timit/ and cmudict/")
    rebuild_sample(corpora / "timit")
    rebuild_stress(corpora / "cmudict")


if __name__ == "__main__":
    main()
