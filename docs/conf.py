"""Builds the lessons and the manual as a static site, from the outputs saved in the notebooks."""

import shutil
from typing import Any

import nbformat

project = html_title = "Time in neural networks"
author = "The pedagogy contributors"
copyright = "2027, the pedagogy contributors. Speech © 1993 Linguistic Data Consortium"
extensions = ["myst_nb"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "data/README.md", "docs/*.md", "notebooks/*.ipynb"]
nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
html_theme = "sphinx_book_theme"

CONTENTS = """
```{toctree}
:hidden:
:glob:
:caption: Lessons
notebooks/*
```
```{toctree}
:hidden:
:glob:
:caption: Manual
docs/*
data/README
CHANGELOG
```
"""


def prepare(app: Any, name: str, source: list[str]) -> None:
    """Give the README the contents, and put each picture's alt text where myst-nb looks for it."""
    if name == root_doc:
        source[0] += CONTENTS
    elif name.startswith("notebooks/"):
        notebook = nbformat.reads(source[0], 4)
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                if picture := output.get("metadata", {}).get("image/png"):
                    cell.metadata["mystnb"] = {"image": picture}
        source[0] = nbformat.writes(notebook)


def add_index(app: Any, error: Exception | None) -> None:
    if not error:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Any) -> None:
    app.connect("source-read", prepare)
    app.connect("build-finished", add_index)
