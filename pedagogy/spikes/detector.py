"""What all novelty detectors share: checked input, and a threshold set from training data."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pedagogy.checks import real
from pedagogy.spikes.patterns import add_noise, as_binary

N_CALIBRATION = 100  # noisy copies that set the threshold; more if more images are stored


class Detector(BaseEstimator):
    """Stores binary images, and calls an image novel if its score exceeds `threshold_`.

    All detectors get their threshold by one rule: flip a share `noise` of the pixels in copies of
    the training images, and take the given `quantile` of the copies' scores (`calibration_`).
    """

    noise: float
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
        real("noise", self.noise, 0, 0.5)
        real("quantile", self.quantile, 0, 1)
        images = as_binary(images)
        if len(images) == 0 or images[0].size < 2:
            raise ValueError(f"need an image or more, of two pixels or more; got {images.shape}")
        rng = np.random.default_rng(self.random_state)
        self.image_shape_ = images.shape[1:]
        X = self.stored_ = images.reshape(len(images), -1)
        self._learn(X, rng)
        copies = np.tile(X, (-(-N_CALIBRATION // len(X)), 1))
        self.calibration_ = self._score(add_noise(copies, self.noise, rng) == 1)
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
