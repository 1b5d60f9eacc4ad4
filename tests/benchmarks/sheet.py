"""Time a plastic sheet against Brian2's C++ standalone mode, one thread each, in CPU time.

Usage: python tests/benchmarks/sheet.py PEER_PYTHON
"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np

from pedagogy.spikes import SIMPLE, Sheet

STEPS = {7: 200_000, 32: 10_000, 100: 2_000}  # by the sheet's side
CHECKED_STEPS = 300
REPEATS = 5


def workload(side, steps):
    """A sheet whose weights keep moving to the last step, and an input to a third of it."""
    settings = SIMPLE.but(shape=(side, side), n_outputs=max(2, side // 8), alpha=10 / steps)
    sheet = Sheet(settings, 0)
    rng = np.random.default_rng(0)
    # Unequal inputs keep the cells out of step, so hardly a step is free of spikes.
    e = rng.uniform(0.3, 1.2, sheet.n_cells) * (rng.random(sheet.n_cells) < 0.35)
    return sheet, e


def run_peer(peer_python, sheet, e, steps):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            Path(folder, "job.npz"),
            settings=json.dumps(asdict(sheet.settings)),
            steps=steps,
            checked_steps=CHECKED_STEPS,
            repeats=REPEATS,
            e=e,
            **{name: getattr(sheet, name) for name in ("source", "target", "gain", "outputs", "C")},
        )
        script = Path(__file__).with_name("sheet_brian2.py")
        subprocess.run([peer_python, script, folder], check=True)
        with np.load(Path(folder, "result.npz")) as result:
            return dict(result)


def main(peer_python):
    print("| Sheet | Synapses | Spikes a step | Ours, steps/s | Brian2, steps/s | Ratio |")
    print("|---|---|---|---|---|---|")
    for side, steps in STEPS.items():
        sheet, e = workload(side, steps)
        peer = run_peer(peer_python, sheet, e, steps)
        spikes = sheet.copy().run(e, CHECKED_STEPS, record=True).spikes
        np.testing.assert_array_equal(np.argwhere(spikes), peer["spikes"])
        seconds = []
        for _ in range(REPEATS):
            trial = sheet.copy()
            start = time.process_time()
            trial.run(e, steps)
            seconds.append(time.process_time() - start)
        np.testing.assert_allclose(trial.C, peer["C"], rtol=1e-9)  # after the whole timed run
        ours, theirs = steps / min(seconds), steps / peer["seconds"]
        print(
            f"| {side}×{side} | {len(sheet.C):,} | {spikes.sum(axis=1).mean():,.0f} "
            f"| {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f}× |"
        )


if __name__ == "__main__":
    main(sys.argv[1])
