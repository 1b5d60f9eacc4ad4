"""Lesson 13's upload lab, used through its own button and text box in a real kernel."""

from importlib.util import find_spec

import nbformat

from pedagogy.lessons import execute
from pedagogy.paths import NOTEBOOKS

STUDENT = """
import datetime, sys
from pedagogy.classroom.lab import LABS

lab = LABS["your_voice"]
said = next(r for r in sample.recordings if (r.speaker, r.name) == ("madc0", "sx17"))
sound, labels = said.path.read_bytes(), said.label_path.read_bytes()


def send(files, typed=""):
    details = {"type": "", "size": 0, "last_modified": datetime.datetime.now(datetime.UTC)}
    chosen = [{"name": name, "content": memoryview(data), **details} for name, data in files]
    lab.controls["files"].children[0].value = chosen
    lab.controls["transcript"].value = typed
    lab.wait()
    assert lab.error is None, lab.error
    return lab.caption.value


example = bytes(lab.image.value)
count = len(listen(said)[0])
assert f"of {count} labels" in send([("me.flac", sound), ("me.phn", labels)])
assert bytes(lab.image.value) != example
np.testing.assert_array_equal(lab.picture.sounds["the recording"], said.audio())

assert "&lt;b&gt;$x$.wav: the file is empty" in send([("<b>$x$.wav", b""), ("me.phn", labels)])
assert "only silence" in send([("me.flac", sound), ("me.phn", b"0 31000 h#")])
assert "type what was said" in send([("me.flac", sound)])
if can_align:
    assert "agrees with" in send([("me.flac", sound)], said.text)
sys.modules["pocketsphinx"] = None
assert "uv run --extra align pedagogy start" in send([("again.flac", sound)], said.text)
"""


def test_lesson_13_takes_uploads():
    notebook = nbformat.read(NOTEBOOKS / "13_your_own_speech.ipynb", 4)
    lab = next(n for n, cell in enumerate(notebook.cells) if "Lab(your_voice" in cell.source)
    steps = f"can_align = {find_spec('pocketsphinx') is not None}\n{STUDENT}print('done')"
    notebook.cells[lab + 1 :] = [nbformat.v4.new_code_cell(steps)]
    execute(notebook, NOTEBOOKS)
    assert notebook.cells[-1].outputs[-1].text.endswith("done\n")
