"""The course in a real browser. Skipped without one, unless REQUIRE_BROWSER is set."""

import os
import urllib.error
import urllib.request
from importlib.util import find_spec

import pytest
from browser import CHROMIUM, drag, jupyter, lab_with, laptop_page, open_notebook, run_all

if not os.environ.get("REQUIRE_BROWSER") and not (CHROMIUM and find_spec("playwright")):
    pytest.skip(
        "needs Chromium (on PATH, or named by CHROMIUM) and `uv run --group browser pytest`",
        allow_module_level=True,
    )

from playwright.sync_api import expect


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with jupyter(tmp_path_factory.mktemp("student")) as address:
        yield address


@pytest.fixture
def page():
    with laptop_page() as page:
        yield page


def test_the_server_refuses_a_visitor_without_the_token(address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(address.split("/lab")[0] + "/api/contents")


def test_start_opens_lesson_00_and_a_solved_exercise_runs_in_its_lab(address, page):
    page.goto(address)
    expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here")
    expect(page.locator(".jp-RenderedImage img")).to_have_count(4)  # saved, and not yet trusted
    page.locator(".jp-StatusBar-Widget").get_by_text("| Idle").wait_for()

    cell = page.locator(".jp-CodeCell", has_text="def add_echo")
    for answer, verdict in [
        ("np.roll(x, tau)", "wraps round"),
        ("np.pad(x, (tau, 0))[: len(x)]", "Correct"),
    ]:
        code = f"def add_echo(x, w, tau):\n    return x + w * {answer}\ncheck(add_echo)"
        cell.locator(".cm-content").fill(code)
        run_all(page)
        expect(cell.locator(".jp-OutputArea")).to_contain_text(verdict)
    expect(lab_with(page, "weight w")).to_contain_text("Running your add_echo")


def test_a_slider_retrains_the_network_and_a_fast_drag_ends_on_its_last_value(address, page):
    open_notebook(page, address, "06_three_classifiers.ipynb")
    run_all(page)
    lab = lab_with(page, "weight rate η")
    picture, caption = lab.locator("img"), lab.locator(".pedagogy-caption")
    expect(caption).to_contain_text("Epoch 30:")
    source, words = picture.get_attribute("src"), caption.inner_text()
    pixels = picture.screenshot()

    drag(page, lab, "weight rate η", 0)
    expect(picture).not_to_have_attribute("src", source)
    expect(caption).to_contain_text("Epoch 30:")
    expect(caption).not_to_have_text(words)
    assert picture.screenshot() != pixels

    drag(page, lab, "epochs", 1, steps=40)
    expect(caption).to_contain_text("Epoch 200:")
    lab = lab_with(page, "shortest token (ms)")
    drag(page, lab, "shortest token (ms)", 1, steps=40)
    expect(lab.locator(".pedagogy-caption")).to_contain_text("under 50 ms")


def test_painting_a_digit_changes_the_picture_and_the_caption(address, page):
    open_notebook(page, address, "11_settling_time_as_novelty.ipynb")
    run_all(page)
    lab = page.locator(".pedagogy-lab", has=page.locator(".pedagogy-paint")).first
    picture, caption = lab.locator("img"), lab.locator(".pedagogy-caption")
    source, words = picture.get_attribute("src"), caption.inner_text()
    for pixel in range(0, 35, 3):
        lab.locator(".pedagogy-paint button").nth(pixel).click()
    expect(picture).not_to_have_attribute("src", source)
    expect(caption).not_to_have_text(words)
