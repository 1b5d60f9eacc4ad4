"""What the checker says of mistakes that no exercise lists."""

import numpy as np
import pytest

from pedagogy.classroom import check


def told(function):
    function.__name__ = "running_scores"
    return check(function)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda a: -a.cumsum(0), "sign is flipped"),
        (lambda a: 2 * a.cumsum(0), "2 times what it should be"),
        (lambda a: a.cumsum(0).T, "shape (2, 3), and should have shape (3, 2)"),
        (lambda a: a / 0, "NaN or infinity"),
        (lambda a: a[99], "IndexError"),
        (lambda a: print(end=""), "returns nothing"),
        (lambda a: np.cumsum(a, axis=0, out=a), "changes its arguments"),
        (lambda a: a**2, "it should give [[0.9, 0.1], [1.3, 0.7], [1.7, 1.3]]"),
        (lambda: 1, "TypeError"),
    ],
)
def test_a_general_mistake_is_named(answer, words):
    feedback = told(answer)
    assert feedback.status == "Not yet right" and words in feedback.message


def test_a_half_filled_stub_is_not_attempted():
    assert told(lambda a: a + ...).status == "Not attempted yet"


def test_a_students_words_stay_text():
    assert "<script>" not in told(lambda a: "<script>")._repr_html_()


def test_a_renamed_function_is_explained():
    with pytest.raises(ValueError, match="Keep the name"):
        check(np.cumsum)
