"""Brian2's side of sheet.py. It runs in the peers' environment, on the job in a given folder.

Brian2 gets its fastest form: C++ standalone without OpenMP, one event-driven pathway, no monitor
in the timed run, and no sum of |ΔC| to keep. Only the simulation loop is timed.
"""

import json
import sys
from pathlib import Path

import brian2 as b2
import numpy as np


def build(job, folder, steps, monitored):
    b2.device.reinit()
    b2.set_device("cpp_standalone", build_on_run=False)
    s = json.loads(str(job["settings"]))
    clock = b2.Clock(b2.ms, name="clock")
    cells = b2.NeuronGroup(
        len(job["e"]),
        "U : 1\nS : 1\nsince : 1\ndrive : 1 (constant)\ngain : 1 (constant)",
        threshold="S > 0",
        clock=clock,
        name="cells",
    )
    cells.drive, cells.gain, cells.since = job["e"], job["gain"], s["rho"]
    step = cells.run_regularly(
        """S = int(U >= theta and since >= rho)
        since = 1 + since * (1 - S)
        U = lam * U * (1 - S) + drive""",
        when="start",
        name="step",
    )
    # The feedback: a cell that holds the last time at which an output fired.
    judge = b2.NeuronGroup(1, "rewarded : second", clock=clock, name="judge")
    judge.rewarded = -b2.second
    votes = b2.Synapses(cells, judge, on_pre="rewarded_post = t", clock=clock, name="votes")
    votes.connect(i=np.flatnonzero(job["outputs"]), j=0)
    votes.pre.order = -2
    synapses = b2.Synapses(
        cells,
        cells,
        "C : 1",
        on_pre="""U_post += gain_pre * C
        C += alpha * (2 * int(rewarded == t) - 1) * C * (1 - C) * S_post""",
        clock=clock,
        name="synapses",
    )
    synapses.connect(i=job["source"], j=job["target"])
    synapses.variables.add_reference("rewarded", judge, "rewarded", index="0")
    synapses.C = job["C"]
    monitor = [b2.SpikeMonitor(cells, name="monitor")] if monitored else []
    network = b2.Network(cells, step, judge, votes, synapses, *monitor)
    network.run(steps * b2.ms, namespace={k: s[k] for k in ("theta", "rho", "lam", "alpha")})
    b2.device.build(directory=str(folder / "build"), run=True, with_output=False)
    return monitor[0] if monitored else synapses


def main(folder):
    b2.BrianLogger.log_level_error()
    b2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j1"]
    job = np.load(folder / "job.npz")
    monitor = build(job, folder, int(job["checked_steps"]), monitored=True)
    spikes = np.column_stack([np.rint(monitor.t / b2.ms), monitor.i[:]])
    synapses = build(job, folder, int(job["steps"]), monitored=False)
    seconds = []
    for _ in range(job["repeats"]):
        b2.device.run(with_output=False)
        seconds.append(b2.device._last_run_time)
    np.savez(folder / "result.npz", spikes=spikes, C=synapses.C[:], seconds=min(seconds))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
