"""What must hold of every exercise. Each topic's own test file holds answers that students give."""

import numpy as np
import pytest

from pedagogy.classroom.checker import catalogue, check, hint, solution

each_exercise = pytest.mark.parametrize("name", catalogue())


def named(name, function):
    def answer(*arguments):
        return function(*arguments)

    answer.__name__ = name
    return answer


@each_exercise
def test_the_solution_passes_when_pasted_into_a_cell(name):
    cell = {"np": np}
    exec(solution(catalogue()[name].solution).code, cell)
    assert check(cell[name]).status == "Correct"


@each_exercise
def test_a_stub_is_not_attempted(name):
    assert check(named(name, lambda *_: ...)).status == "Not attempted yet"


@each_exercise
@pytest.mark.parametrize(
    "nonsense",
    [None, "text", -12345.0, [[1], [2, 3]], {}, object()],
    ids=["none", "text", "number", "ragged", "dict", "object"],
)
def test_nonsense_is_wrong_and_raises_nothing(name, nonsense):
    assert check(named(name, lambda *_: nonsense)).status == "Not yet right"


@each_exercise
def test_the_cases_tell_every_known_mistake_apart(name):
    mistakes = catalogue()[name].mistakes
    assert len(mistakes) >= 2
    for message, mistake in mistakes.items():
        assert message in check(named(name, mistake)).message


@each_exercise
def test_two_hints_lead_to_the_solution(name):
    function = catalogue()[name].solution
    assert f"hint({name}, 2)" in hint(function).message
    assert f"solution({name})" in hint(function, 2).message
