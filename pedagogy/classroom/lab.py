"""A lab: controls over a function that returns a picture, or yields one picture after another."""

import atexit
import html
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from pedagogy.classroom.checker import working_version
from pedagogy.classroom.drawing import WIDTH, Painter
from pedagogy.classroom.picture import Picture, png, wav

FRAME_GAP = 0.08  # seconds between the pictures of a stream: drawing must not crowd out the work
LABS: dict[str, "Lab"] = {}  #: the newest lab made from each function, by the function's name


class Lab:
    """Run `function` again whenever a control moves. Leave it at the end of a cell to show it.

    Each keyword names one of the function's arguments and gives its control. `uses` lists exercise
    functions, which are passed in under their own names: the student's if it passes its check, and
    the course's solution until then.

    The first run happens here, so its errors are the cell's. Later runs happen on a worker thread,
    where a move abandons the run in progress and errors are shown under the picture.
    """

    threaded = "google.colab" not in sys.modules  # Colab shows no updates from threads

    def __init__(
        self,
        function: Callable[..., Picture | Iterable[Picture]],
        *,
        uses: Sequence[Callable[..., Any]] = (),
        **controls: widgets.Widget,
    ) -> None:
        self.function, self.controls = function, controls
        versions = {exercise.__name__: working_version(exercise) for exercise in uses}
        self.code = {name: code for name, (code, _) in versions.items()}
        self.whose = "\n".join(whose for _, whose in versions.values())
        self.error: Exception | None = None
        self._painter, self._lock = Painter(), threading.Lock()
        self._pending: dict[str, Any] | None = None
        self._worker: threading.Thread | None = None
        self._stopped = False

        self.image = widgets.Image(
            format="png", layout={"width": f"{WIDTH}px", "max_width": "100%"}
        )
        self.caption = widgets.HTML()
        self._players = widgets.Box(layout={"flex_flow": "row wrap"})
        knobs = widgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([knobs, self.image, self.caption, self._players])
        self.widget.add_class("pedagogy-lab")

        if earlier := LABS.get(function.__name__):
            earlier.stop()
        *_, last = self._pictures(self.values())
        self._show(last)
        LABS[function.__name__] = self
        for control in controls.values():
            control.observe(self._moved, "value")

    def values(self) -> dict[str, Any]:
        """Where each control stands."""
        return {name: control.value for name, control in self.controls.items()}

    def wait(self) -> None:
        """Return once the lab shows the last picture for the controls' present values."""
        while worker := self._worker:
            worker.join()

    def stop(self) -> None:
        """Abandon the run in progress."""
        with self._lock:
            self._pending, self._stopped, self._painter = None, True, Painter()

    def _pictures(self, values: dict[str, Any]) -> Iterator[Picture]:
        result = self.function(**values, **self.code)
        for picture in result if isinstance(result, Iterator) else [result]:
            if not isinstance(picture, Picture):
                raise TypeError(f"A lab's function must give a Picture, not {picture!r}.")
            yield picture

    def _moved(self, _: Any) -> None:
        with self._lock:
            self._pending, self._stopped = self.values(), False
            if self.threaded and not self._worker:
                self._worker = threading.Thread(target=self._work, daemon=True)
                self._worker.start()
        if not self.threaded:
            self._work()

    def _work(self) -> None:
        while True:
            with self._lock:
                values, self._pending = self._pending, None
                if values is None:
                    self._worker = None
                    return
            try:
                self._run(values)
            except Exception as error:  # a thread has no cell in which to raise it
                self.error = error
                self._say(f"⚠ No new picture. {type(error).__name__}: {error}", "pedagogy-error")

    def _run(self, values: dict[str, Any]) -> None:
        due, waiting = 0.0, None
        for picture in self._pictures(values):
            waiting = picture
            if time.monotonic() >= due:  # always true of the first, so a drag shows pictures
                self._show(picture)
                due, waiting = time.monotonic() + FRAME_GAP, None
            if self._pending is not None or self._stopped:
                return
        if waiting:
            self._show(waiting)

    def _show(self, picture: Picture) -> None:
        self.picture, self.error = picture, None
        self.image.value = png(self._painter.paint(picture.rows, picture.heights))
        self._say(picture.caption)
        while len(self._players.children) < len(picture.sounds):
            audio = widgets.Audio(format="wav", autoplay=False, loop=False)
            self._players.children += (widgets.VBox([widgets.HTML(), audio]),)
        for n, box in enumerate(self._players.children):
            box.layout.display = None if n < len(picture.sounds) else "none"
        for box, (name, sound) in zip(self._players.children, picture.sounds.items()):
            box.children[0].value, box.children[1].value = html.escape(name), wav(sound)

    def _say(self, words: str, kind: str = "pedagogy-caption") -> None:
        style = f"line-height:1.45;white-space:pre-line;max-width:{WIDTH}px;min-height:2.9em"
        whose = f"\n<i>{html.escape(self.whose)}</i>" if self.whose else ""
        # An Image widget takes no alt text, so screen readers get it from an empty element here.
        alt = f'<span role="img" aria-label="{html.escape(self.picture.describe())}"></span>'
        text = f'<div class="{kind}" style="{style}">{html.escape(words)}{whose}</div>'
        self.caption.value = alt + text

    def _ipython_display_(self) -> None:
        """Show the live lab, with a still picture for readers who have no kernel."""
        names = ", ".join(control.description for control in self.controls.values())
        data, metadata = self.picture.still(f"\nRun this cell to get the lab's controls: {names}.")
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        data["application/vnd.jupyter.widget-view+json"] = view
        display(data, metadata=metadata, raw=True)


@atexit.register
def _stop_every_lab() -> None:
    """Python aborts if it exits while a worker is drawing."""
    for lab in LABS.values():
        lab.stop()
        lab.wait()
