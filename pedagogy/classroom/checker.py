"""Check a student's function, name the mistake in it, and give hints and the solution."""

import ast
import copy
import html
import importlib
import inspect
import pkgutil
import textwrap
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from pedagogy.classroom import exercises
from pedagogy.classroom.panel import COLOURS

Function = Callable[..., Any]


@dataclass(frozen=True)
class Exercise:
    """A function for the student to write. It is found by the name of its `solution`.

    The solution uses nothing but `np` and its arguments, so that it runs when pasted into a cell.
    """

    solution: Function
    #: Arguments to try, from a seeded generator. Put a case small enough to work by hand first.
    cases: Callable[[np.random.Generator], Sequence[tuple[Any, ...]]]
    #: What to tell a student whose function gives the same answers as each of these wrong ones.
    mistakes: Mapping[str, Function]
    hints: tuple[str, str]
    tolerance: float = 1e-6
    #: Where many answers are right: judge(answer, *arguments) says what is wrong, or gives None.
    judge: Callable[..., str | None] | None = None


@dataclass(frozen=True, repr=False)
class Feedback:
    """A message to the student, in a coloured box."""

    status: str
    message: str
    code: str = ""

    def __repr__(self) -> str:
        return f"{self.status}. {self.message}\n{self.code}".strip()

    def _repr_html_(self) -> str:
        tone = {"Correct": "green", "Not yet right": "red", "Not attempted yet": "grey"}
        style = f"border-left:5px solid {COLOURS[tone.get(self.status, 'sky')]};padding:.3em .8em"
        code = f"<pre>{html.escape(self.code)}</pre>" if self.code else ""
        words = f"<b>{self.status}.</b> {html.escape(self.message)}"
        return f'<div style="{style};white-space:pre-line">{words}{code}</div>'


@cache
def catalogue() -> dict[str, Exercise]:
    """Every exercise of the course, by name: each module of `exercises` lists its own."""
    topics = pkgutil.iter_modules(exercises.__path__, f"{exercises.__name__}.")
    listed = [each for topic in topics for each in importlib.import_module(topic.name).EXERCISES]
    found = {exercise.solution.__name__: exercise for exercise in listed}
    if len(found) < len(listed):
        raise ValueError("Two exercises have the same name.")
    return found


def check(function: Function) -> Feedback:
    """Try the student's `function`, and say whether it is right or what is wrong with it."""
    exercise, name = _find(function), function.__name__
    cases = exercise.cases(np.random.default_rng(0))
    tried = copy.deepcopy(cases)
    answers = [_attempt(function, arguments) for arguments in tried]
    if any(map(_unfinished, answers)):
        return Feedback("Not attempted yet", f"Replace each ... in {name}, or run hint({name}).")
    problem = _diagnose(exercise, cases, answers)
    if not problem and not _same(tried, cases, 0):
        problem = "The answer is right, but your function changes its arguments. Work on a copy."
    if problem:
        return Feedback("Not yet right", f"{problem}\nFor a nudge, run hint({name}).")
    return Feedback("Correct", f"{name} passes all {len(cases)} cases.")


def hint(function: Function, number: int = 1) -> Feedback:
    """The first or second hint for an exercise."""
    exercise, name = _find(function), function.__name__
    if number not in (1, 2):
        return Feedback("No such hint", f"There are two hints, and then solution({name}).")
    following = f"hint({name}, 2)" if number == 1 else f"solution({name})"
    return Feedback(
        f"Hint {number}", f"{exercise.hints[number - 1]}\nStill stuck? Run {following}."
    )


def solution(function: Function) -> Feedback:
    """The course's own code for an exercise."""
    code = inspect.unwrap(_find(function).solution)
    lines = textwrap.dedent(inspect.getsource(code)).splitlines()
    source = "\n".join(lines[ast.parse("\n".join(lines)).body[0].lineno - 1 :])  # no decorators
    return Feedback("Solution", "Read it, then write it again without looking.", source)


def working(function: Function) -> Function:
    """The student's `function` if it passes its check, and the course's solution if not."""
    return working_version(function)[0]


def working_version(function: Function) -> tuple[Function, str]:
    """`working(function)`, and a sentence that says whose code it is."""
    name = function.__name__
    if check(function).status == "Correct":
        return function, f"Running your {name}."
    whose = f"Running the course's {name}: once yours passes its check, run this cell again."
    return _find(function).solution, whose


def _find(function: Function) -> Exercise:
    name = getattr(function, "__name__", None)
    if not callable(function) or name not in catalogue():
        raise ValueError(
            f"There is no exercise called {name or function!r}. Keep the name that the stub gives "
            "the function, and pass the function itself, without brackets or quotes."
        )
    return catalogue()[str(name)]


def _attempt(function: Function, arguments: tuple[Any, ...]) -> Any:
    """What `function` returns, or the exception that it raises."""
    try:
        with np.errstate(all="ignore"):
            return function(*arguments)
    except Exception as error:
        return error


def _unfinished(answer: Any) -> bool:
    if isinstance(answer, Exception):
        return isinstance(answer, NotImplementedError) or "ellipsis" in str(answer)
    return answer is ... or (isinstance(answer, tuple) and any(part is ... for part in answer))


def _same(a: Any, b: Any, tolerance: float) -> bool:
    """Whether two answers agree. A list counts as an array, and a one-number array as a number."""
    if isinstance(a, Exception) or isinstance(b, Exception):
        return type(a) is type(b)
    if isinstance(b, Mapping):
        keys = isinstance(a, Mapping) and set(a) == set(b)
        return keys and all(_same(a[key], b[key], tolerance) for key in b)
    if isinstance(b, tuple | list):
        sized = isinstance(a, tuple | list) or (isinstance(a, np.ndarray) and a.ndim > 0)
        return sized and len(a) == len(b) and all(_same(x, y, tolerance) for x, y in zip(a, b))
    if not isinstance(b, np.ndarray | np.generic | int | float | str):
        return b is not None or a is None  # any other object is an argument, such as a function
    try:
        a, b = np.atleast_1d(a, b)
        if a.shape != b.shape or b.dtype.kind in "UO":
            return np.array_equal(a, b)
        return np.allclose(a, b, rtol=tolerance, atol=tolerance * 1e-3, equal_nan=True)
    except (TypeError, ValueError):  # ragged, or not numbers
        return False


def _diagnose(exercise: Exercise, cases: Sequence[tuple[Any, ...]], answers: list[Any]) -> str:
    """What is wrong with `answers`, or "" if nothing is."""

    def results(function: Function) -> list[Any]:
        return [_attempt(function, arguments) for arguments in copy.deepcopy(cases)]

    if any(answer is None for answer in answers):
        return "Your function returns nothing. Does every path end in a return?"
    errors = [answer for answer in answers if isinstance(answer, Exception)]
    if exercise.judge and not errors:
        verdicts = [
            _attempt(exercise.judge, (answer, *case)) for answer, case in zip(answers, cases)
        ]
        if any(isinstance(verdict, Exception) for verdict in verdicts):
            return f"Your function returns {_brief(answers[0])}, not what its docstring asks for."
        return next(filter(None, verdicts), "")
    expected = results(exercise.solution)
    if _same(answers, expected, exercise.tolerance):
        return ""
    if len(errors) < len(answers):
        for message, mistake in exercise.mistakes.items():
            if _same(answers, results(mistake), exercise.tolerance):
                return message
    case, answer, right = next(
        (case, answer, right)
        for case, answer, right in zip(cases, answers, expected)
        if isinstance(answer, Exception)
        or (not errors and not _same(answer, right, exercise.tolerance))
    )
    names = inspect.signature(exercise.solution).parameters
    given = "With " + ", ".join(f"{name} = {_brief(value)}" for name, value in zip(names, case))
    if errors:
        frames = traceback.extract_tb(answer.__traceback__)[1:]
        where = f" at the line: {frames[0].line}" if frames and frames[0].line else ""
        return f"{given}, your function stops{where}\n{type(answer).__name__}: {answer}"
    example = f"{given}, it gives {_brief(answer)}; it should give {_brief(right)}."
    return _contrast(answer, right) + example


def _contrast(answer: Any, right: Any) -> str:
    """The kind of difference between two answers, where it is a simple one."""
    try:
        a, b = np.asarray(answer, float), np.asarray(right, float)
    except (TypeError, ValueError):
        return ""
    if a.shape != b.shape:
        return f"Your result has shape {a.shape}, and should have shape {b.shape}. "
    if not np.isfinite(b).all():
        return ""
    if not np.isfinite(a).all():
        return "Your result holds NaN or infinity: look for a division by zero or a log of zero. "
    factor = np.sum(a * b) / max(np.sum(b * b), 1e-300)
    if np.allclose(a, -b):
        return "The sign is flipped. "
    if factor and np.count_nonzero(b) > 1 and np.allclose(a, factor * b):
        return f"Every value is {factor:.3g} times what it should be. "
    return ""


def _brief(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_brief, value))})"
    if isinstance(value, np.ndarray) and value.ndim:
        short = np.array2string(value, precision=4, threshold=24, edgeitems=2, separator=", ")
        return " ".join(short.split())
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    return "a function" if callable(value) else textwrap.shorten(str(value), 200)
