"""Lesson 00's check that each part of the installation works."""

from collections.abc import Callable

import numpy as np


def _data() -> None:
    from pedagogy.speech import load_corpus

    load_corpus().recordings[0].audio()


def _models() -> None:
    from pedagogy.delays import Network

    Network()(np.zeros((5, 13)))


def _pictures() -> None:
    from pedagogy.classroom import Panel, Picture

    Picture(Panel("A line", "x", "y").line([0, 1], [0, 1]), caption="A test").still()


def _widgets() -> None:
    from pathlib import Path

    from jupyter_core.paths import jupyter_path

    folders = jupyter_path("labextensions", "@jupyter-widgets", "jupyterlab-manager")
    if not any(Path(folder).is_dir() for folder in folders):
        raise FileNotFoundError("the package jupyterlab_widgets is missing")


def check_setup() -> None:
    """Print a line for each part of the course: OK, or what went wrong and what to do."""
    parts: dict[str, Callable[[], None]] = {
        "the speech data loads": _data,
        "the models run": _models,
        "pictures can be drawn": _pictures,
        "the sliders are installed": _widgets,
    }
    for claim, attempt in parts.items():
        try:
            attempt()
            print(f"OK: {claim}")
        except Exception as error:
            print(f"FAILED to confirm that {claim}: {error}")
            print("  In the course's folder, run `uv sync --reinstall`, then start again.")
