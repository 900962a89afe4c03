#!/usr/bin/env python3
"""Times every operation on matrices of several kinds and sizes, beside its best peer and its floor.

A cell is our time in microseconds, the best peer's time over ours, and ours over the floor.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from measure import CORES, Command, Results, add_common_options, any_vendor, best_of, microseconds, parse_options
from measure import print_table, run

SOURCES = [f"{kind}:{entries}" for kind in ("mesh:1", "mesh:3", "band:9") for entries in (10**3, 10**5, 10**7)]
SIMULATED = ["mesh:1:10000", "mesh:1:100000", "mesh:3:500000", "stencil:27:20", "flow:1:40", "row:4000", "column:4000"]
CORNERS = [f"{kind}:{entries}" for kind in ("band:3", "row", "column") for entries in (10**5, 10**6)]


def time_command(words: Sequence[str | Path]) -> tuple[float, int]:
    """The wall time of a whole process, and its peak memory."""
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words[1]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def time_commands(program: Path, device: str, text: Path, only: str) -> dict[str, float]:
    backend: list[str | Path] = ["--backend", device]
    commands: dict[str, list[str | Path]] = {
        "info": [],
        "convert": ["-o", text.with_suffix(".out")],
        "spmv": backend,
        "solve": [*backend, "--tol", "1e-2"],
    }
    return {f"command {name}": min(time_command([program, name, text, *words])[0] for _ in range(2))
            for name, words in commands.items() if re.search(only, f"command {name}")}


def peers_for(programs: Path, problem: Path, text: Path, only: str) -> list[Command]:
    peers = [Command([programs / "survey_mkl", problem]),
             Command([programs / "survey_mkl", problem], any_vendor(programs)),
             Command([programs / "survey_eigen", problem]),
             *(Command([programs / "survey_petsc", problem], ranks=ranks) for ranks in sorted({1, CORES}))]
    if re.search(only, "reading") or re.search(only, "writing"):
        peers += [Command([programs / "files_cholmod", text]),
                  Command([os.environ.get("SCIPY_PYTHON", "none"), Path(__file__).with_name("files_scipy.py"), text])]
    return [peer for peer in peers if Path(peer.words[0]).exists()]


def describe(results: Results, operation: str) -> str:
    if operation not in results["gpusparse"]:
        return ""
    ours, floor = results["gpusparse"][operation], results.get("floor", {}).get(operation)
    peers = [(times[variant], name) for name, times in results.items() if name not in ("gpusparse", "floor")
             for variant in (operation, operation.removesuffix(", optimised"), operation.replace("dilu", "ilu0"))
             if variant in times]
    best = f"{min(peers)[0] / ours:.2f} {min(peers)[1][0]}" if peers else "-"
    return f"{microseconds(ours)}; {best}; " + (f"{ours / floor:.1f}" if floor else "-")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", help="files, or the generators of tests/bench/generators.h")
    add_common_options(parser, rounds=1)
    parser.add_argument("--only", default="", help="a regular expression for the operations")
    parser.add_argument("--corners", action="store_true", help="a chain, a dense row and a dense column; no peers")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    options = parse_options(parser)
    os.environ["BENCH_ONLY"] = options.only
    programs, measured = options.programs, {}
    with tempfile.TemporaryDirectory() as folder:
        problem, text = Path(folder, "problem"), Path(folder, "text.mtx")
        for source in options.sources or (CORNERS if options.corners else SIMULATED if options.simulator else SOURCES):
            run(Command([programs / "bench_problem", source, problem]))
            commands = [Command([programs / "survey_gpusparse", problem, options.device, text])]
            if not options.device.startswith("cpu") and not options.alone:
                commands.append(Command([programs / f"survey_{options.device.split(':')[0]}", problem]))
            elif not options.alone and not options.corners:
                commands += peers_for(programs, problem, text, options.only)
            results = measured[Path(source).name] = best_of(commands, options.rounds)
            ours = results.setdefault("gpusparse", {})
            if not options.simulator:
                ours.update(time_commands(programs.parent / "bin/gpusparse", options.device, text, options.only))
    operations = {operation: None for results in reversed(measured.values()) for operation in results["gpusparse"]}
    print_table(["Operation", *measured],
                [[operation, *(describe(results, operation) for results in measured.values())]
                 for operation in operations])
    if re.search(options.only, "reading") and not options.simulator:
        readers = ["gpusparse", "CHOLMOD", "SciPy"]
        print_table(["Reading", *readers],
                    [[name, *(microseconds(results[reader]["reading"]) if reader in results else ""
                              for reader in readers)] for name, results in measured.items()])


if __name__ == "__main__":
    main()
