"""Run in a lesson's kernel after its last cell: time each lab over each control's whole range."""

import gc
import json
import time

import numpy as np
import psutil

from pedagogy.classroom.lab import LABS


def positions(control):
    """Up to 12 values, evenly spread over a control's range."""
    if hasattr(control, "link"):  # a player
        control = control.children[0]
    if hasattr(control, "options"):
        values = [value for _, value in control.options]
    elif hasattr(control, "step"):
        steps = round((control.max - control.min) / control.step)
        values = [min(control.min + n * control.step, control.max) for n in range(steps + 1)]
    else:
        values = control.ends
    return [
        values[i]
        for i in np.unique(np.linspace(0, len(values) - 1, min(len(values), 12), dtype=int))
    ]


def moves(lab):
    for name, control in lab.controls.items():
        for value in positions(control):
            yield lab.values() | {name: value}


def first_picture_ms(lab, values):
    start = time.perf_counter()
    lab._show(next(lab._pictures(values)))
    return 1000 * (time.perf_counter() - start)


def megabytes():
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6


def report(endurance):
    result = {"labs": {}}
    for name, lab in LABS.items():
        result["labs"][name] = [first_picture_ms(lab, values) for values in moves(lab)]
    with open("/proc/self/status") as status:
        result["peak"] = next(int(line.split()[1]) / 1000 for line in status if "VmHWM" in line)
    if endurance:
        every = [(lab, values) for lab in LABS.values() for values in moves(lab)]
        for n in range(len(every) + 1000):
            if n == len(every):
                before = megabytes()
            first_picture_ms(*every[n % len(every)])
        result["growth"] = megabytes() - before
    print(json.dumps(result))
