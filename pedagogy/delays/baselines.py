"""A strong classifier that knows nothing of delays, for the delay network to be judged against."""

from collections.abc import Sequence

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from pedagogy.speech import Token


def summarise(tokens: Sequence[Token]) -> np.ndarray:
    """(tokens, 66): mean MFCCs of the 40 ms before, each third, the 40 ms after; log duration."""
    rows = []
    for token in tokens:
        frames, n = token.with_context(4), len(token.frames)
        first = np.array([0, 4, 4 + n // 3, 4 + 2 * n // 3, 4 + n])
        end = np.maximum([*first[1:], n + 8], first + 1)  # a third holds one frame at least
        means = np.add.reduceat(frames, first) / (end - first)[:, None]
        rows.append(np.append(means, np.log(token.duration)))
    return np.array(rows)


def svm(class_weight: str | None = None) -> Pipeline:
    """A support vector machine (RBF kernel) on `summarise`. It fits and predicts on tokens."""
    machine = SVC(C=10, class_weight=class_weight)
    return make_pipeline(FunctionTransformer(summarise), StandardScaler(), machine)
