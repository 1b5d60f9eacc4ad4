"""Time every lesson and every lab, kernel-side, on Linux: lessons.py [00 01 ...]."""

import json
import sys
from datetime import datetime
from pathlib import Path

import nbformat
import numpy as np
from nbclient import NotebookClient

from pedagogy.lessons import lesson_files
from pedagogy.warmup import compile_loops

ENDURANCE = "06"  # the lesson whose labs are also moved 1,000 times


def when(cell, event):
    return datetime.fromisoformat(cell.metadata.execution[f"iopub.status.{event}"]).timestamp()


def main(*numbers):
    compile_loops()
    timer = Path(__file__).with_name("time_labs.py").read_text(encoding="utf-8")
    print("| Lesson | Run (s) | First picture (s) | Peak (MB) | Labs: median, slowest (ms) |")
    print("|---|---|---|---|---|")
    notes = []
    for path in lesson_files():
        number = path.name[:2]
        if numbers and number not in numbers:
            continue
        notebook = nbformat.read(path, 4)
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        code = f"exec({timer + f'report({number == ENDURANCE})'!r}, {{}})"
        notebook.cells.append(nbformat.v4.new_code_cell(code))
        quiet = ["--IPKernelApp.log_level=ERROR"]
        NotebookClient(notebook, store_widget_state=False, extra_arguments=quiet).execute()
        result = json.loads(notebook.cells[-1].outputs[-1].text)
        start = when(cells[0], "busy")
        drawn = next(c for c in cells if any("image/png" in o.get("data", {}) for o in c.outputs))
        labs = "; ".join(
            f"{name} {np.median(ms):.0f}, {max(ms):.0f}"
            for name, ms in result["labs"].items()
            if ms
        )
        seconds = f"{when(cells[-1], 'idle') - start:.1f} | {when(drawn, 'idle') - start:.1f}"
        print(f"| {number} | {seconds} | {result['peak']:.0f} | {labs} |", flush=True)
        if "growth" in result:
            notes.append(f"Memory over 1,000 moves in lesson {number}: {result['growth']:+.0f} MB.")
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
