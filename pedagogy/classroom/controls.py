"""The controls of a lab. Each is a widget whose `value` goes to the lab's function.

A control's `ends` are the values that validation tries: both ends of a slider, or every choice.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
import traitlets

from pedagogy.classroom.panel import COLOURS


def _look(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "tooltip": label,
        "style": {"description_width": "190px"},
        "layout": {"width": "455px", "max_width": "98%"},
    }


def _with_ends(control: widgets.Widget, ends: Sequence[Any]) -> widgets.Widget:
    control.ends = list(ends)
    if control.style.has_trait("handle_color"):  # the usual white handle is hard to see
        control.style.handle_color = COLOURS["blue"]
    return control


def slider(label: str, low: float, high: float, value: float, step: float = 1) -> widgets.Widget:
    """A slider from `low` to `high`. It gives whole numbers if `low` and `step` are whole."""
    whole = isinstance(low, int) and isinstance(step, int)
    kind = widgets.IntSlider if whole else widgets.FloatSlider
    decimals = len(np.format_float_positional(step).partition(".")[2])
    number = {} if whole else {"readout_format": f".{decimals}f"}
    control = kind(min=low, max=high, value=value, step=step, **number, **_look(label))
    return _with_ends(control, [low, high])


def ladder(label: str, values: Sequence[float], value: float) -> widgets.Widget:
    """A slider over listed values: for learning rates and the like, which span powers of ten."""
    options = [(f"{rung:g}", rung) for rung in values]
    control = widgets.SelectionSlider(options=options, value=value, **_look(label))
    return _with_ends(control, [values[0], values[-1]])


def choice(
    label: str, options: Sequence[Any] | Mapping[str, Any], value: Any = None
) -> widgets.Widget:
    """A menu of `options`, or of a mapping's keys, in which case the function gets their values."""
    pairs = (
        list(options.items()) if isinstance(options, Mapping) else [(str(o), o) for o in options]
    )
    values = [option for _, option in pairs]
    index = 0 if value is None else values.index(value)
    control = widgets.Dropdown(options=pairs, index=index, **_look(label))
    return _with_ends(control, values if len(values) <= 6 else [values[0], values[-1]])


def switch(label: str, value: bool = False) -> widgets.Widget:
    """A box to tick."""
    return _with_ends(widgets.Checkbox(value=value, **_look(label)), [False, True])


def text_box(label: str, value: str = "") -> widgets.Widget:
    """A line of text, sent on Enter."""
    return _with_ends(widgets.Text(value=value, continuous_update=False, **_look(label)), [])


class _Composite(widgets.Box):
    """Several widgets that act as one control."""

    value = traitlets.Any()

    def __init__(self, label: str, children: Sequence[widgets.Widget], ends: Sequence[Any]) -> None:
        super().__init__(children, layout={"align_items": "center"})
        self.description, self.ends = label, list(ends)


def player(label: str, low: int, high: int, value: int, step: int = 1) -> widgets.Widget:
    """A slider with a button that plays it from `low` to `high`."""
    position = slider(label, low, high, value, step)
    button = widgets.Play(min=low, max=high, value=value, step=step, interval=150)
    control = _Composite(label, [position, button], [low, high])
    control.link = widgets.jslink((position, "value"), (button, "value"))
    traitlets.link((position, "value"), (control, "value"))
    return control


def upload(label: str, accept: str = "") -> widgets.Widget:
    """A button that takes files from the student's computer, as a tuple of (name, bytes)."""
    button = widgets.FileUpload(description=label, accept=accept, multiple=True)
    button.layout.width = "455px"
    control = _Composite(label, [button], [])

    def as_pairs(files: Sequence[Any]) -> tuple[tuple[str, bytes], ...]:
        return tuple((file["name"], bytes(file["content"])) for file in files)

    traitlets.dlink((button, "value"), (control, "value"), as_pairs)
    return control


def paint(label: str, presets: Mapping[str, np.ndarray]) -> widgets.Widget:
    """A grid of pixels to click, with a menu of binary images to start from.

    The function gets the image as a tuple of rows of 0 and 1.
    """

    def frozen(image: Any) -> tuple[tuple[int, ...], ...]:
        return tuple(map(tuple, np.asarray(image, int).tolist()))

    images = {name: frozen(image) for name, image in presets.items()}
    menu = choice(label, images)
    shape = np.shape(menu.value)
    box = {"width": "24px", "height": "24px", "margin": "0", "padding": "0"}
    cells = {
        (row, column): widgets.Button(tooltip=f"row {row + 1}, column {column + 1}", layout=box)
        for row, column in np.ndindex(shape)
    }
    columns = {"grid_template_columns": f"repeat({shape[1]}, 24px)", "grid_gap": "2px"}
    columns["margin"] = "4px 24px"
    grid = widgets.GridBox(list(cells.values()), layout=columns).add_class("pedagogy-paint")
    control = _Composite(label, [menu, grid], [frozen(np.zeros(shape)), frozen(np.ones(shape))])

    def flip(button: widgets.Button) -> None:
        clicked = np.reshape([cell is button for cell in cells.values()], shape)
        control.value = frozen(np.array(control.value) ^ clicked)

    def colour_cells(_: Any) -> None:
        for (row, column), cell in cells.items():
            cell.style.button_color = COLOURS["blue"] if control.value[row][column] else "#DDDDDD"

    for cell in cells.values():
        cell.on_click(flip)
    control.observe(colour_cells, "value")
    traitlets.dlink((menu, "value"), (control, "value"))
    return control
