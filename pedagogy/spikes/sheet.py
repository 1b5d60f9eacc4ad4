"""A sheet of integrate-and-fire cells: its wiring, its state and the record of a run."""

import copy
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pedagogy.checks import whole
from pedagogy.spikes.dynamics import advance
from pedagogy.spikes.settings import SIMPLE, Settings

MAX_SYNAPSES = 20_000_000
MAX_RECORDED = 40_000_000  # values in one run's record

Seed = int | np.random.Generator | None


@dataclass(frozen=True)
class Run:
    """What one presentation did. Row t of each array belongs to step t + 1.

    A log that was not asked for has no rows.
    """

    T: float  # relaxation time in steps; infinite unless the status is "settled"
    status: Literal["settled", "silent", "never settled"]
    change: np.ndarray  # (steps,) the sum of |ΔC|
    h: np.ndarray  # (steps,) the feedback, +1 or -1
    spikes: np.ndarray  # (steps, cells) S, boolean
    potentials: np.ndarray  # (steps, cells) U as eq. 1 sees it, before any reset
    weights: np.ndarray  # (steps, synapses) C after the step; see `Sheet.matrix`


class Sheet:
    """Cells on a grid, numbered row by row, each wired to a square of neighbours (Fig. 1).

    By cell: `excitatory` and `outputs` (boolean), `gain` (negative if inhibitory), `positions`.
    By synapse: `source`, `target` and the weight `C`. Pixel p drives cell `input_cells[p]`.
    """

    def __init__(self, settings: Settings = SIMPLE, random_state: Seed = None) -> None:
        s = self.settings = settings
        rng = np.random.default_rng(random_state)
        n = self.n_cells = int(s.shape[0]) * int(s.shape[1])
        reach = 2 * max(s.radius_e, s.radius_i) + 1
        if n * min(reach, s.shape[0]) * min(reach, s.shape[1]) > MAX_SYNAPSES:
            raise ValueError(f"a {s.shape} sheet with these radii passes {MAX_SYNAPSES:,} synapses")

        chosen = rng.permutation(n)[: round(s.excitatory_share * n)]
        self.excitatory, self.outputs = np.zeros((2, n), bool)
        self.excitatory[chosen] = self.outputs[chosen[: s.n_outputs]] = True
        self.gain = np.where(self.excitatory, float(s.gain_e), -float(s.gain_i))
        self.input_cells = rng.permutation(n)
        self.positions = np.column_stack(np.divmod(np.arange(n), s.shape[1]))
        self.source, self.target = self._neighbours()
        self.C = s.c0 * (1 + s.spread * rng.uniform(-1, 1, len(self.source)))
        first = np.searchsorted(self.source, np.arange(n + 1)).astype(np.uint64)
        self._wiring = first, self.target.astype(np.uint32), self.gain, self.outputs.astype(float)
        self.clear()

    def _neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell reaches all others within its own type's radius; edges do not wrap."""
        s = self.settings
        radius = np.where(self.excitatory, s.radius_e, s.radius_i)[:, None]
        top_left = np.maximum(self.positions - radius, 0)
        size = np.minimum(self.positions + radius + 1, s.shape) - top_left  # of each square
        area = size.prod(axis=1)
        source = np.repeat(np.arange(self.n_cells), area)
        place_in_square = np.arange(len(source)) - (np.cumsum(area) - area)[source]
        down, across = np.divmod(place_in_square, size[source, 1])
        target = (top_left[source, 0] + down) * s.shape[1] + top_left[source, 1] + across
        return source[source != target], target[source != target]

    def clear(self) -> None:
        """Forget the potentials and past spikes. The weights stay."""
        self._state = np.zeros((3, self.n_cells))  # U, steps since the last spike, rate
        self._state[1] = self.settings.rho

    def copy(self) -> "Sheet":
        """A sheet with the same wiring and its own weights and state."""
        twin = copy.copy(self)
        twin.C, twin._state = self.C.copy(), self._state.copy()
        return twin

    def matrix(self, weights: np.ndarray | None = None) -> np.ndarray:
        """C[i, j], from cell j to cell i, of the present weights or of a row of `Run.weights`."""
        C = np.zeros((self.n_cells, self.n_cells))
        C[self.target, self.source] = self.C if weights is None else weights
        return C

    def input(self, pattern: ArrayLike) -> np.ndarray:
        """The input e, (cells,): each value of `pattern`, times `drive`, goes to its own cell."""
        values = np.ravel(pattern)
        if len(values) > self.n_cells:
            raise ValueError(
                f"{len(values)} inputs need a cell each, but the sheet's shape is "
                f"{self.settings.shape}"
            )
        e = np.zeros(self.n_cells)
        e[self.input_cells[: len(values)]] = self.settings.drive * values
        return e

    def present(
        self, pattern: ArrayLike, record: bool = False, record_weights: bool = False
    ) -> Run:
        """Clear the potentials, then show `pattern` until the sheet is stable. The sheet learns."""
        self.clear()
        return self.run(self.input(pattern), None, record, record_weights)

    def run(
        self,
        e: ArrayLike,
        steps: int | None = None,
        record: bool = False,
        record_weights: bool = False,
    ) -> Run:
        """Go on from the present state, learning: for `steps` steps, or else until stable.

        `e` is (cells,), or (steps, cells) for an input that changes. `record` keeps the spikes,
        potentials and feedback.
        """
        s, n = self.settings, self.n_cells
        e = np.array(e, dtype=float, order="C", ndmin=2)
        if steps is None and len(e) > 1:
            steps = len(e)
        if e.shape not in ((1, n), (steps, n)) or not np.isfinite(e).all():
            raise ValueError(f"e must be finite, of shape ({n},) or (steps, {n}); it is {e.shape}")
        C = self.C = np.require(self.C, float, ["C", "W"])
        if C.shape != self.target.shape:
            raise ValueError(f"C must have shape {self.target.shape}, not {C.shape}")
        if steps is not None:
            steps = whole("steps", steps, 1, MAX_RECORDED)
        elif record or record_weights:  # a rehearsal tells how long the record must be
            steps = len(self.copy().run(e).change)

        length = s.max_steps if steps is None else steps
        rows, weight_rows = length * bool(record), length * bool(record_weights)
        if rows * n + weight_rows * len(C) > MAX_RECORDED:
            raise ValueError(f"the record would pass {MAX_RECORDED:,} values: run fewer steps")
        change = np.empty(length)
        logs = (
            np.empty(rows),
            np.empty((rows, n), bool),
            np.empty((rows, n)),
            np.empty((weight_rows, len(C))),
        )
        # Fixed types, so that the loop is compiled once.
        neuron = (
            float(s.theta), float(s.rho), float(s.lam), bool(s.reset),
            float(s.rate_gain), float(s.rate_time),
        )  # fmt: skip
        rule = float(s.alpha), bool(s.feedback), float(s.epsilon), int(s.window)
        done, stable_at, alive = advance(
            e, self._state, C, self._wiring, neuron, rule, steps is None, (change, *logs)
        )
        if alive:
            return Run(float(stable_at), "settled", change[:done], *logs)
        return Run(np.inf, "silent" if stable_at else "never settled", change[:done], *logs)


def neuron(
    e: ArrayLike, steps: int = 100, settings: Settings = SIMPLE
) -> tuple[np.ndarray, np.ndarray]:
    """One cell alone (eq. 1-2): its potential U and its spikes S, each (steps,).

    `e` is a number, or one value for each step, in which case its length replaces `steps`.
    """
    if np.ndim(e) > 1 or np.size(e) == 0:
        raise ValueError(f"e must be a number or one value for each step, not shape {np.shape(e)}")
    cell = Sheet(settings.but(shape=(1, 1)), 0)
    run = cell.run(np.reshape(e, (-1, 1)), np.size(e) if np.ndim(e) else steps, record=True)
    return run.potentials[:, 0], run.spikes[:, 0]
