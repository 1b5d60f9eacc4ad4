"""What the lessons use to draw, to build labs and to check exercises."""

from pedagogy.classroom.checker import check, hint, solution, working
from pedagogy.classroom.controls import (
    choice,
    ladder,
    paint,
    player,
    slider,
    switch,
    text_box,
    upload,
)
from pedagogy.classroom.lab import Lab
from pedagogy.classroom.notice import announce_compilation
from pedagogy.classroom.panel import Panel
from pedagogy.classroom.picture import Picture, Table

__all__ = [
    "Lab",
    "Panel",
    "Picture",
    "Table",
    "check",
    "choice",
    "hint",
    "ladder",
    "paint",
    "player",
    "slider",
    "solution",
    "switch",
    "text_box",
    "upload",
    "working",
]

announce_compilation()
