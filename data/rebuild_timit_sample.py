"""Rebuild timit_sample/ from an unpacked copy of NLTK's TIMIT sample.

python data/rebuild_timit_sample.py PREFIX/lib/nltk_data/corpora/timit
"""

import argparse
import shutil
from pathlib import Path

import soundfile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder that holds dr1-fvmh0 and the rest")
    source = parser.parse_args().source
    recordings = sorted(source.glob("dr?-*/*.wav"))
    if len(recordings) != 160:
        parser.error(f"expected 160 recordings in {source}, found {len(recordings)}")
    for wav in recordings:
        dialect, speaker = wav.parent.name.split("-")
        folder = Path(__file__).parent / "timit_sample" / dialect / speaker
        folder.mkdir(parents=True, exist_ok=True)
        samples, rate = soundfile.read(wav, dtype="int16")
        soundfile.write(folder / f"{wav.stem}.flac", samples, rate, compression_level=1.0)
        for suffix in (".phn", ".wrd", ".txt"):
            shutil.copyfile(wav.with_suffix(suffix), folder / f"{wav.stem}{suffix}")


if __name__ == "__main__":
    main()
