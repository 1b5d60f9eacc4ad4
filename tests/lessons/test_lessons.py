"""What nbval cannot see: the saved form, the exercises once solved, and the labs' controls."""

import ast
import re
from pathlib import Path

import nbformat
import pytest

from pedagogy.classroom.checker import catalogue, solution
from pedagogy.lessons import WIDGET_VIEW, execute, lesson_files

each_lesson = pytest.mark.parametrize("path", lesson_files(), ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def stubs(cell):
    """The exercise functions that a cell defines."""
    functions = (node for node in ast.parse(cell.source).body if isinstance(node, ast.FunctionDef))
    return [node for node in functions if node.name in catalogue()]


@each_lesson
def test_saved_executed_with_every_picture(path):
    notebook = nbformat.read(path, 4)
    cells = code_cells(notebook)
    advice = f"run: pedagogy refresh notebooks/{path.name}"
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1)), advice
    assert "widgets" not in notebook.metadata, advice
    for cell in cells:
        for output in cell.outputs:
            assert WIDGET_VIEW not in output.get("data", {}), advice
            assert output.output_type != "error"
            assert output.get("name") != "stderr", output.text
        if re.search(r"^Lab\(", cell.source, re.MULTILINE):
            assert cell.outputs[-1].metadata["image/png"]["alt"], advice
        if stubs(cell):
            assert cell.outputs[-1].data["text/plain"].startswith("Not attempted yet")


@each_lesson
def test_solved_with_every_control_at_its_ends(path):
    notebook = nbformat.read(path, 4)
    solved = []
    for cell in code_cells(notebook):
        lines = cell.source.splitlines()
        for stub in reversed(stubs(cell)):
            answer = catalogue()[stub.name].solution
            lines[stub.lineno - 1 : stub.end_lineno] = solution(answer).code.splitlines()
            solved.append(cell)
        cell.source = "\n".join(lines)
    driver = Path(__file__).with_name("drive_labs.py").read_text(encoding="utf-8")
    notebook.cells.append(nbformat.v4.new_code_cell(f"exec({driver!r}, {{}})"))
    execute(notebook, path.parent)
    assert solved, "a lesson has exercises"
    for cell in solved:
        assert cell.outputs[-1].data["text/plain"].startswith("Correct"), cell.source


def test_every_exercise_stands_in_one_lesson():
    notebooks = [nbformat.read(path, 4) for path in lesson_files()]
    names = [stub.name for each in notebooks for cell in code_cells(each) for stub in stubs(cell)]
    assert sorted(names) == sorted(catalogue())
