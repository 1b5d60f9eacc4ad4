"""Time and memory to load large corpora: python tests/benchmarks/loading.py

The corpora repeat the bundled sample, and take 0.7 GB in a temporary folder. Each is loaded in a
fresh process, on one thread, from a warm disk cache. Peak memory needs Linux or macOS.
"""

import itertools
import multiprocessing
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
import soxr
from threadpoolctl import threadpool_limits

from pedagogy.speech import SAMPLE_RATE, load_corpus, mfcc


def write_many(folder, count):
    for index, recording in zip(range(count), itertools.cycle(load_corpus().recordings)):
        path = folder / f"speaker{index // 10}" / f"{recording.name}.wav"
        path.parent.mkdir(exist_ok=True)
        soundfile.write(path, recording.audio(), SAMPLE_RATE)
        for suffix in (".phn", ".wrd", ".txt"):
            shutil.copyfile(recording.path.with_suffix(suffix), path.with_suffix(suffix))


def write_hour(folder, rate, channels):
    with (
        soundfile.SoundFile(folder / "hour.wav", "w", rate, channels) as sound,
        (folder / "hour.phn").open("w", encoding="utf-8") as labels,
    ):
        for recording in itertools.cycle(load_corpus().recordings):
            offset = sound.frames
            if offset >= 3600 * rate:
                break
            for start, end, phone in recording.labels:
                print(offset + round(start * rate), offset + round(end * rate), phone, file=labels)
            samples = soxr.resample(recording.audio(), SAMPLE_RATE, rate)
            sound.write(np.tile(samples[:, None], channels))


def measure(folder):
    with threadpool_limits(1):
        wall, cpu = time.perf_counter(), time.process_time()
        corpus = load_corpus(folder)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        cutting = time.process_time()
        tokens = corpus.tokens(include_sa=True)
        cutting = time.process_time() - cutting
    unit = 1e6 if sys.platform == "darwin" else 1e3
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    minutes = sum(recording.duration for recording in corpus.recordings) / 60
    return (
        f"{len(corpus.recordings):,} | {minutes:.0f} | {cpu:.2f} | {wall:.2f} | "
        f"{len(tokens):,} in {cutting:.2f} s | {peak:.0f}"
    )


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    print("| Corpus | Files | Minutes | Load, CPU s | Load, wall s | All tokens | Peak MB |")
    print("|---|---|---|---|---|---|---|")
    print(f"| The sample (FLAC) | {in_fresh_process(measure, None)} |", flush=True)
    for name, write, *arguments in [
        ("A tenth of TIMIT's size", write_many, 630),
        ("TIMIT's size", write_many, 6300),
        ("One hour, 16 kHz mono", write_hour, 16000, 1),
        ("One hour, 48 kHz stereo", write_hour, 48000, 2),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            in_fresh_process(write, Path(folder), *arguments)
            print(f"| {name} | {in_fresh_process(measure, folder)} |", flush=True)

    sounds = [recording.audio() for recording in load_corpus().recordings]
    with threadpool_limits(1):
        started = time.process_time()
        for samples in sounds:
            mfcc(samples)
        speed = sum(map(len, sounds)) / SAMPLE_RATE / (time.process_time() - started)
    print(f"\n`mfcc` on the sample's sentences: {speed:,.0f} times real time.")


if __name__ == "__main__":
    main()
