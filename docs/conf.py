"""Builds the lessons and the manual as a static site, from the outputs saved in the notebooks."""

from typing import Any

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


def add_contents(app: Any, name: str, source: list[str]) -> None:
    if name == root_doc:
        source[0] += CONTENTS


def setup(app: Any) -> None:
    app.connect("source-read", add_contents)
