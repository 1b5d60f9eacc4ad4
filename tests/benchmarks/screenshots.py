"""Screenshot every lab at laptop width: screenshots.py FOLDER light|dark [00 01 ...]."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from browser import jupyter, laptop_page, open_notebook, run_all

from pedagogy.lessons import lesson_files


def main(folder, theme, *numbers):
    Path(folder).mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        jupyter(Path(scratch), f"JupyterLab {theme.title()}") as address,
        laptop_page() as page,
    ):
        for lesson in lesson_files():
            if numbers and lesson.name[:2] not in numbers:
                continue
            open_notebook(page, address, lesson.name)
            run_all(page)
            page.wait_for_timeout(1000)
            for n, lab in enumerate(page.locator(".pedagogy-lab").all()):
                lab.screenshot(path=f"{folder}/{lesson.name[:2]}_{n}_{theme}.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
