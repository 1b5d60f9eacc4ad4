"""The paper's two rivals, and two controls with no network at all. All share `Detector`'s rule."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from pedagogy.checks import one_of, whole
from pedagogy.spikes.detector import Detector
from pedagogy.spikes.patterns import nearest


class NearestTemplate(Detector):
    """Scores an image by its Hamming distance to the nearest stored image."""

    def __init__(
        self, random_state: int | None = None, *, noise: float | None = None, quantile: float = 1.0
    ) -> None:
        self.random_state, self.noise, self.quantile = random_state, noise, quantile

    def _score(self, X: np.ndarray) -> np.ndarray:
        return nearest(X, self.stored_, np.arange(X.shape[1] + 1.0))


class PixelCount(Detector):
    """Ignores shape: scores how far the count of lit pixels is from that of a stored image."""

    def __init__(
        self, random_state: int | None = None, *, noise: float = 0.2, quantile: float = 0.5
    ) -> None:
        self.random_state, self.noise, self.quantile = random_state, noise, quantile

    def _score(self, X: np.ndarray) -> np.ndarray:
        counts = np.unique(self.stored_.sum(axis=1)).astype(float)
        return np.abs(X.sum(axis=1)[:, None] - counts).min(axis=1)


class Hopfield(Detector):
    """A Hopfield network on pixels of ±1, with weights `W_` and no self-connections.

    Args:
        rule: "hebb" sums outer products; "pseudo-inverse" projects onto the stored images.
        readout: "energy" scores -x·Wx / 2; "recall" scores how many pixels recall changes.
    """

    def __init__(
        self,
        random_state: int | None = None,
        *,
        rule: str = "hebb",
        readout: str = "energy",
        noise: float = 0.2,
        quantile: float = 0.9,
    ) -> None:
        self.random_state, self.noise, self.quantile = random_state, noise, quantile
        self.rule, self.readout = rule, readout

    def _learn(self, X: np.ndarray, rng: np.random.Generator) -> None:
        one_of("rule", self.rule, ("hebb", "pseudo-inverse"))
        one_of("readout", self.readout, ("energy", "recall"))
        whole("the number of pixels", X.shape[1], 2, 4096)
        P = 2.0 * X - 1
        self.W_ = P.T @ P if self.rule == "hebb" else np.linalg.pinv(P) @ P
        np.fill_diagonal(self.W_, 0)

    def _score(self, X: np.ndarray) -> np.ndarray:
        x = 2.0 * X - 1
        if self.readout == "energy":
            return -0.5 * ((x @ self.W_) * x).sum(axis=1)
        state, before = x.copy(), np.zeros_like(x)
        while (state != before).any():  # each flip lowers the energy, so this ends
            before = state.copy()
            for i, weights in enumerate(self.W_):
                state[(state @ weights) * state[:, i] < -1e-9, i] *= -1
        return (state != x).sum(axis=1).astype(float)


class Backprop(Detector):
    """A sigmoid network with momentum and one output for each stored image.

    The score is 1 minus the largest output.
    """

    def __init__(
        self,
        random_state: int | None = None,
        *,
        hidden: int = 20,
        epochs: int = 60,
        noise: float = 0.2,
        quantile: float = 0.7,
    ) -> None:
        self.random_state, self.noise, self.quantile = random_state, noise, quantile
        self.hidden, self.epochs = hidden, epochs

    def _learn(self, X: np.ndarray, rng: np.random.Generator) -> None:
        from sklearn.neural_network import MLPClassifier  # slow to import

        whole("the number of images", len(X), 2, 4096)
        self.network_ = MLPClassifier(
            (self.hidden,), "logistic", solver="sgd", learning_rate_init=0.5, momentum=0.9,
            max_iter=self.epochs, shuffle=False, random_state=int(rng.integers(2**32)),
        )  # fmt: skip
        # The number of epochs is fixed on purpose, which scikit-learn would warn about.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.network_.fit(2.0 * X - 1, np.eye(len(X)))

    def _score(self, X: np.ndarray) -> np.ndarray:
        return 1 - self.network_.predict_proba(2.0 * X - 1).max(axis=1)
