"""Running the benchmark's programs, and printing what they measured."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

CORES = len(os.sched_getaffinity(0))

SIMULATOR: list[str | Path] = []  # the command under which all programs run, if any

Results = dict[str, dict[str, float]]  # by library, then by variant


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
    launcher, threads = SIMULATOR, {"OMP_PROC_BIND": "spread"}
    if command.ranks:
        launcher = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "-n", str(command.ranks)]
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.NamedTemporaryFile() as trace:
        clock = {"AMDSIM_CLOCK": "1", "AMDSIM_TRACE": trace.name} if SIMULATOR else {}
        done = subprocess.run([*launcher, *command.words], env=os.environ | threads | clock | command.environment,
                              stdout=subprocess.PIPE, text=True, check=False)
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


def add_common_options(parser: argparse.ArgumentParser, rounds: int) -> None:
    parser.add_argument("--programs", type=Path, default=Path("build/bench"))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="holds reservoir/ and collection/")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=rounds, help="how often each program runs, in turn")
    parser.add_argument("--simulator", type=Path, help="the amdsim command: gives its clock's estimates for hip")


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    options = parser.parse_args()
    options.programs = options.programs.resolve()
    if options.simulator:
        options.device, options.rounds = "hip", 1
        SIMULATOR.append(options.simulator)
        print("These are the estimates of a model, not measured times.\n")
    return options


def microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:,.{0 if seconds >= 1e-4 else 1}f}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(cell) for cell in column) for column in zip(header, *rows)]
    for row in [header, ["-" * width for width in widths], *rows]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print()
