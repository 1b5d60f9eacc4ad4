"""What all novelty detectors share: checked input, and a threshold set from training data."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist
from scipy.special import ndtri
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pedagogy.checks import real
from pedagogy.spikes.patterns import add_noise, as_binary

N_CALIBRATION = 100  # noisy copies that set the threshold; more if more images are stored


def tolerable_noise(X: np.ndarray) -> float:
    """The paper's 20%, or up to 40% if the binary rows of X are so far apart that it is safe.

    A stranger is taken to lie as far from each row as the rows lie from each other, with a normal
    spread. Safe means that it has 1 chance in 1,000 of coming this close to any of them.
    Very sparse rows get less: 20% would be enough to erase one and draw a stranger.
    """
    apart = 2 * X.mean() * (1 - X.mean())  # the distance of two random rows as sparse as these
    usual = 0.2 if apart > 0.25 else 0.4 * apart
    if len(X) < 4:  # too few pairs to tell
        return float(usual)
    distances = pdist(X[:: 1 + len(X) // 200], "hamming")
    spread = max(distances.std(), 0.5 / np.sqrt(X.shape[1]))  # at least that of coin flips
    return float(np.clip(distances.mean() + ndtri(0.001 / len(X)) * spread, usual, 0.4))


class Detector(BaseEstimator):
    """Stores binary images, and calls an image novel if its score exceeds `threshold_`.

    All detectors get their threshold by one rule: flip a share `noise` of the pixels in copies of
    the training images, and take the given `quantile` of the copies' scores (`calibration_`).
    If `noise` is None, `tolerable_noise` chooses it. Either way it is kept as `noise_`.
    """

    noise: float | None
    quantile: float
    random_state: int | None

    def _learn(self, X: np.ndarray, rng: np.random.Generator) -> None:
        """Learn the boolean rows of X, which are also kept as `stored_`."""

    def _score(self, X: np.ndarray) -> np.ndarray:
        """A score for each boolean row of X, without learning."""
        raise NotImplementedError

    def _rows(self, images: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "threshold_")
        images = as_binary(images)
        if images.shape[1:] != self.image_shape_:
            raise ValueError(
                f"expected a stack of images of shape {self.image_shape_}, as in fit; "
                f"got shape {images.shape}"
            )
        return images.reshape(len(images), self.stored_.shape[1])

    def fit(self, images: ArrayLike, y: None = None) -> Self:
        """Learn binary images, (n, ...), and set the threshold from them alone."""
        real("quantile", self.quantile, 0, 1)
        images = as_binary(images)
        if len(images) == 0 or images[0].size < 2:
            raise ValueError(f"need an image or more, of two pixels or more; got {images.shape}")
        rng = np.random.default_rng(self.random_state)
        self.image_shape_ = images.shape[1:]
        X = self.stored_ = images.reshape(len(images), -1)
        self.noise_ = (
            tolerable_noise(X) if self.noise is None else real("noise", self.noise, 0, 0.5)
        )
        self._learn(X, rng)
        copies = np.tile(X, (-(-N_CALIBRATION // len(X)), 1))
        self.calibration_ = self._score(add_noise(copies, self.noise_, rng) == 1)
        self.threshold_ = float(np.quantile(self.calibration_, self.quantile, method="lower"))
        return self

    def novelty_score(self, images: ArrayLike) -> np.ndarray:
        """A score for each image, (n,): the higher, the more novel."""
        X = self._rows(images)
        return self._score(X) if len(X) else np.empty(0)

    def is_novel(self, images: ArrayLike) -> np.ndarray:
        """True for each image that scores above the threshold. An infinite score always does."""
        scores = self.novelty_score(images)
        return (scores > self.threshold_) | np.isinf(scores)
