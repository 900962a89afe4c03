"""Running the benchmark's programs, and printing what they measured."""

import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

CORES = len(os.sched_getaffinity(0))

COUNTS = {"instructions": [6], "requests": [7], "bytes": [8, 9]}  # columns of a kernel's line in amdsim's trace

Results = dict[str, dict[str, float]]  # by library, then by variant
Steps = dict[str, Counter[str]]  # by variant, then by count


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    environment: dict[str, str] = field(default_factory=dict)
    ranks: int = 0  # under mpirun, if not 0

    def with_arguments(self, *arguments: str | Path) -> "Command":
        return replace(self, words=[*self.words, *arguments])


def any_vendor(programs: Path) -> dict[str, str]:
    """The environment in which MKL uses its code for Intel's processors on any."""
    return {"LD_PRELOAD": str(programs / "libmkl_any_vendor.so")}


def run(command: Command) -> Results:
    if command.ranks:
        launcher = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "-n", str(command.ranks)]
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    else:
        launcher, threads = [], {"OMP_PROC_BIND": "spread"}
    environment = os.environ | threads | command.environment
    done = subprocess.run([*launcher, *command.words], env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command.words[0]} failed with status {done.returncode}")
    results: Results = {}
    for library, variant, value in (line.split("\t") for line in done.stdout.splitlines()):
        known = results.setdefault(library, {})
        known[variant] = min(float(value), known.get(variant, float(value)))
    return results


def best_of(commands: Sequence[Command], rounds: int) -> Results:
    """Runs the commands in turn, so that a slow spell of the machine does not fall on one library."""
    best: Results = {}
    for command in list(commands) * rounds:
        for library, variants in run(command).items():
            known = best.setdefault(library, {})
            known.update({variant: min(value, known.get(variant, value)) for variant, value in variants.items()})
    return best


def count_work(simulator: Path, words: Sequence[str | Path]) -> Steps:
    """Runs a program on the simulated GPU, and adds up the trace by variant."""
    steps: Steps = defaultdict(Counter)
    step = steps["other"]
    with tempfile.NamedTemporaryFile("r") as trace:
        run(Command([simulator, *words], {"AMDSIM_TRACE": trace.name}))
        for fields in (line.rstrip().split("\t") for line in trace):
            if fields[0] == "step":
                step = steps[fields[2]]
            elif fields[0] == "kernel":
                step.update({name: sum(int(fields[column]) for column in columns) for name, columns in COUNTS.items()})
                step["launches"] += 1
                step["stack"] += int(fields[5])
            elif fields[0] in ("fill", "copy_d2d"):
                step.update({"launches": 1, "moved": int(fields[1]) * (1 if fields[0] == "fill" else 2)})
            elif fields[0] == "wait":
                step["waits"] += 1
            elif fields[0] == "copy_h2d":
                step["sent"] += int(fields[1])
    return steps


def microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:,.{0 if seconds >= 1e-4 else 1}f}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(cell) for cell in column) for column in zip(header, *rows)]
    for row in [header, ["-" * width for width in widths], *rows]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print()
