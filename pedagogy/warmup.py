"""Compile every loop now, so that no lesson has to wait. Run as `python -m pedagogy.warmup`."""

import subprocess
import sys


def compile_loops() -> None:
    """Make sure that the compiled loops are on disk. It is done in a process of its own."""
    subprocess.run([sys.executable, "-m", "pedagogy.warmup"], check=True)


def _use_every_loop() -> None:
    import matplotlib.font_manager  # noqa: F401  (lists the computer's fonts on first use)
    import numpy as np

    from pedagogy.delays import Adam, Network, PhonemeClassifier
    from pedagogy.speech import load_corpus
    from pedagogy.spikes import NoveltyDetector

    tokens = load_corpus().tokens(["b", "p"])
    for model in (PhonemeClassifier(epochs=1), PhonemeClassifier.paper(epochs=1)):
        model.fit(tokens, tokens.phones).predict(tokens)
    network = Network([1, 1], [1], [1])
    Adam(network, 1, 0.1, 0.1).step(network.gradient(np.ones(2), np.ones(2)))
    NoveltyDetector.paper(0).fit(np.eye(35)[:2])


if __name__ == "__main__":
    _use_every_loop()
