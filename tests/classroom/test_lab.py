"""The lab shell. Threads are stepped with events, so nothing here depends on speed."""

import threading

import numpy as np
import pytest

from pedagogy.classroom import Lab, Panel, Picture, choice, ladder, paint, player, slider, upload
from pedagogy.classroom.drawing import FRAMES_KEPT

PATIENCE = 60  # seconds


def level(y, caption=None):
    return Picture(Panel("Level", "x", "y", ylim=(0, 10)).hline(y), caption=caption or f"at {y}")


class Gate:
    """A streaming function that stops after its first picture of the value 1, until let go."""

    def __init__(self):
        self.reached, self.go, self.calls = threading.Event(), threading.Event(), []

    def stream(self, y):
        for step in range(3):
            self.calls.append((y, step))
            if (y, step) == (1, 1):
                self.reached.set()
                assert self.go.wait(PATIENCE)
            yield level(y, f"{y} step {step}")

    def held_lab(self):
        lab = Lab(self.stream, y=slider("y", 0, 9, 0))
        lab.controls["y"].value = 1
        assert self.reached.wait(PATIENCE)
        return lab


def test_a_stream_shows_early_pictures_and_the_latest_value_wins():
    gate = Gate()
    lab = gate.held_lab()
    assert lab.picture.caption == "1 step 0"
    for y in range(2, 8):
        lab.controls["y"].value = y
    gate.go.set()
    lab.wait()
    assert gate.calls[3:] == [(1, 0), (1, 1), (7, 0), (7, 1), (7, 2)]
    assert "7 step 2" in lab.caption.value


def test_running_the_cell_again_stops_the_old_worker():
    gate = Gate()
    old = gate.held_lab()
    Lab(gate.stream, y=slider("y", 0, 9, 5))
    gate.go.set()
    old.wait()
    assert (1, 2) not in gate.calls


def test_an_error_is_raised_at_first_and_shown_as_text_later():
    def fragile(y):
        if y == 9:
            raise ValueError("<b>too far</b>")
        return level(y, "<i>fine</i>")

    with pytest.raises(ValueError, match="too far"):
        Lab(fragile, y=slider("y", 0, 9, 9))
    lab = Lab(fragile, y=slider("y", 0, 9, 0))
    for y, words in [(9, "&lt;b&gt;too far"), (3, "&lt;i&gt;fine")]:
        lab.controls["y"].value = y
        lab.wait()
        assert words in lab.caption.value and (lab.error is None) == (y == 3)


def test_a_function_that_gives_no_picture_is_told_so():
    with pytest.raises(TypeError, match="must give a Picture"):
        Lab(lambda y: None, y=slider("y", 0, 9, 0))


def test_a_lab_runs_the_students_code_only_once_it_is_right():
    def shown(add_echo):
        return level(1, add_echo.__module__)

    def add_echo(x, w, tau):
        return x

    lab = Lab(shown, uses=[add_echo])
    assert "first_steps" in lab.picture.caption and "course&#x27;s add_echo" in lab.caption.value

    def add_echo(x, w, tau):  # noqa: F811
        return x + w * np.r_[np.zeros(tau), x][: len(x)]

    lab = Lab(shown, uses=[add_echo])
    assert lab.picture.caption == __name__ and "your add_echo" in lab.caption.value


def test_a_reused_frame_gives_the_pixels_of_a_fresh_one_and_few_are_kept():
    def growing(y):
        return Picture(Panel("Line", "x", "y", ylim=(0, y // 2 + 1)).hline(y / 4), caption="")

    lab = Lab(growing, y=slider("y", 0, 99, 0))
    for y in [*range(0, 2 * FRAMES_KEPT + 6, 2), 2 * FRAMES_KEPT + 1]:
        lab.controls["y"].value = y
        lab.wait()
    assert lab.image.value == Lab(growing, y=slider("y", 0, 99, y)).image.value
    assert len(lab._painter._frames) <= FRAMES_KEPT


def test_controls_give_plain_values():
    assert type(slider("n", 0, 5, 2).value) is int
    assert type(slider("x", 0, 5, 2, step=0.5).value) is float
    assert ladder("rate", [0, 0.1, 1], 0.1).ends == [0, 1]
    assert choice("menu", {"one": 1, "two": 2}, 2).label == "two"
    assert upload("files").value == ()
    time = player("t", 0, 9, 3)
    time.children[0].value = 5
    assert time.value == 5


def test_a_click_flips_one_pixel_and_a_preset_replaces_the_image():
    grid = paint("digit", {"blank": np.zeros((2, 3)), "full": np.ones((2, 3))})
    menu, pixels = grid.children
    pixels.children[4].click()
    assert grid.value == ((0, 0, 0), (0, 1, 0))
    menu.label = "full"
    assert grid.value == ((1, 1, 1), (1, 1, 1))
