"""Timing for the benchmarks: the best of a few runs, in this process or in a fresh one with its peak memory."""

import argparse
import gc
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

XRM = [sys.executable, "-m", "xrm"]


class Run(NamedTuple):
    seconds: float
    megabytes: float


def data_folder(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data sets; see docs/performance.md")
    return parser.parse_args().data


def best(work, runs=5, seconds=3):
    """The least seconds that `work` took, and its result. No run starts after `seconds` have passed."""
    times = []
    while len(times) < runs and sum(times) < seconds:
        result = None
        gc.collect()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def _child(arguments, status):
    # Linux gives a child its parent's peak memory, so a small process stands between.
    measure = """if True:
        import json, os, subprocess, sys, time
        start = time.perf_counter()
        child = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        print(json.dumps([seconds, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), output]))
    """
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    report = subprocess.check_output([sys.executable, "-c", measure, *map(str, arguments)], env=environment)
    seconds, megabytes, found, output = json.loads(report)
    if found != status:
        raise SystemExit(f"{arguments} exited with {found}:\n{output[-2000:]}")
    return Run(seconds, megabytes), output


def command(*arguments, runs=3, status=0):
    """A whole command, start-up included."""
    found = []
    while len(found) < runs and sum(run.seconds for run in found) < 8:
        found.append(_child(arguments, status)[0])
    return min(found)


def statement(setup, timed, runs=3):
    """A statement in a fresh process, without the time of its set-up."""
    script = f"import time\n{setup}\nstart = time.perf_counter()\n{timed}\nprint(time.perf_counter() - start)"
    found = []
    while len(found) < runs and sum(run.seconds for run in found) < 8:
        run, output = _child([sys.executable, "-c", script], 0)
        found.append(run._replace(seconds=float(output.split()[-1])))
    return min(found)


def table(*names):
    print("\n| " + " | ".join(names) + " |\n|---|" + "--:|" * (len(names) - 1))


def row(*cells):
    def text(cell):
        if isinstance(cell, float):
            return f"{cell:.3g}" if cell < 100 else f"{cell:,.0f}"
        return f"{cell:,}" if isinstance(cell, int) else cell

    print("| " + " | ".join(map(text, cells)) + " |", flush=True)


def times(ratio):
    return f"{ratio:.1f}×"


def geometric_mean(ratios):
    return math.prod(ratios) ** (1 / len(ratios))
