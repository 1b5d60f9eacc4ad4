"""The one way in which the package compiles a loop."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered, which lets the CPU add many numbers at once. NaN and infinity keep
# their meaning (full `fastmath` would drop it), so a run that diverges can be detected.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "nogil": True,  # a lab's sliders stay alive while its loop runs
    "no_cfunc_wrapper": True,
}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile `function` with numba on first use, and keep the machine code on disk.

    Numba notices an edit only in the function's own file, so a compiled function calls compiled
    functions of the same file and no others. Indices are not checked: callers validate shapes.
    """
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the package nor the home folder can be written to
        return numba.njit(**_OPTIONS)(function)
