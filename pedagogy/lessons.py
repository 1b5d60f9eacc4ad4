"""The lesson files: handing them to a student, and refreshing their saved outputs."""

import hashlib
import os
from pathlib import Path

import nbformat

from pedagogy.paths import NOTEBOOKS

#: In a student's folder, a line "NAME EDITION" for each lesson that was ever copied there.
LEDGER = ".editions.txt"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
#: Lessons are validated and refreshed in this environment, so that no progress bar is saved.
QUIET = {"TQDM_DISABLE": "1"}


def lesson_files() -> list[Path]:
    """The course's own notebooks, in order."""
    return sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))


def edition(lesson: Path) -> str:
    """A fingerprint of a lesson's text and code. Outputs play no part in it."""
    sources = [cell.source for cell in nbformat.read(lesson, 4).cells]
    return hashlib.sha256("\0".join(sources).encode()).hexdigest()[:6]


def copy_lessons(folder: Path) -> list[str]:
    """Put the lessons in `folder`, never over an existing file, and say what is new.

    A lesson that the course has changed since it was copied goes beside the student's version.
    """
    if folder.resolve() == NOTEBOOKS:
        return ["These are the course's own notebooks: nothing to copy."]
    folder.mkdir(parents=True, exist_ok=True)
    news = []
    with open(folder / LEDGER, "a+", encoding="utf-8") as ledger:
        ledger.seek(0)
        given = ledger.read().splitlines()
        for lesson in lesson_files():
            version, target = edition(lesson), folder / lesson.name
            entry, message = f"{lesson.name} {version}", f"New: {lesson.name}"
            if os.path.lexists(target):
                if entry in given or (
                    target.is_file() and target.read_bytes() == lesson.read_bytes()
                ):
                    continue
                target = folder / f"{lesson.stem}_new_{version}.ipynb"
                message = f"Updated: {target.name} (your {lesson.name} is untouched)"
            if not os.path.lexists(target):
                with open(target, "xb") as copy:
                    copy.write(lesson.read_bytes())
                news.append(message)
            if entry not in given:
                print(entry, file=ledger)
    return news or ["Nothing is new: your lessons are up to date, and untouched."]


def execute(notebook: nbformat.NotebookNode, folder: Path) -> None:
    """Run every cell of `notebook` in a new kernel that works in `folder`."""
    from nbclient import NotebookClient

    client = NotebookClient(notebook, kernel_name="python3", coalesce_streams=True, timeout=600)
    client.record_timing = client.store_widget_state = False
    client.extra_arguments = ["--IPKernelApp.log_level=ERROR"]
    client.execute(cwd=str(folder), env=os.environ | QUIET)


def refresh(lesson: Path) -> None:
    """Run a lesson, and save it in the form that shows every picture without a kernel.

    If a cell fails, the file is left as it was.
    """
    notebook = nbformat.read(lesson, 4)
    execute(notebook, lesson.parent)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        for output in list(cell.get("outputs", [])):
            output.get("data", {}).pop(WIDGET_VIEW, None)
            if output.get("data") == {"text/markdown": ""}:  # where a compile notice stood
                cell.outputs.remove(output)
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    language = {"name": "python", "pygments_lexer": "ipython3"}
    notebook.metadata = nbformat.from_dict({"kernelspec": kernel, "language_info": language})
    draft = lesson.with_suffix(".tmp")
    draft.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    draft.replace(lesson)
