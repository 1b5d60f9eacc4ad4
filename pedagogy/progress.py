"""The package's one progress bar."""

import os
from collections.abc import Iterable
from typing import TypeVar

from tqdm.auto import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], name: str, delay: float = 1) -> Iterable[T]:
    """Yield `items`, under a bar that appears after `delay` seconds and is gone at the end."""
    quiet = bool(os.environ.get("TQDM_DISABLE"))  # tqdm's notebook bar ignores this by itself
    return tqdm(items, name, leave=False, delay=delay, disable=quiet)
