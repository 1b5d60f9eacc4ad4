"""Checks on the numbers that users pass in, with messages that say what is allowed."""

import math
from numbers import Integral, Real
from typing import Any


def whole(name: str, value: Any, low: int, high: int) -> int:
    """Return `value` if it is a whole number from `low` to `high`; raise ValueError if not."""
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)


def real(name: str, value: Any, low: float = 0.0, high: float = math.inf) -> float:
    """Return `value` if it is a finite number from `low` to `high`; raise ValueError if not."""
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        allowed = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be a finite number {allowed}, not {value!r}.")
    return float(value)


def one_of(name: str, value: Any, options: tuple[Any, ...]) -> None:
    """Raise ValueError unless `value` is among `options`."""
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")
