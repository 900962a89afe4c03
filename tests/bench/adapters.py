#!/usr/bin/env python3
"""Times the product and a Newton step to 1e-6 through Fortran, Dune and PETSc, beside the C calls."""

import argparse
import tempfile
from pathlib import Path

from measure import CORES, Command, best_of, print_table
from solve import describe, make_problem


def compare_in_one_process(programs: Path, name: str, problem: Path) -> list[list[str]]:
    """A cell is the route's time over that of C."""
    commands = [Command([programs / f"through_{route}", problem]) for route in ("fortran", "dune")]
    results = best_of([command for command in commands if Path(command.words[0]).exists()], 1)
    keys = ["optimised product / C", "solve / C"]
    return [[name, route, *(f"{times[key]:.2f}" if key in times else "" for key in keys)]
            for route, times in results.items() if route != "C"]


def compare_with_petsc(programs: Path, name: str, problem: Path, rounds: int) -> list[list[str]]:
    """Cells are milliseconds. One rank has all the cores' threads, and several have one each."""
    adapter: list[str | Path] = [programs / "solve_petsc_adapter", problem, "cpu"]
    commands = [Command([programs / "solve_gpusparse", problem, "cpu"]),
                Command([programs / "spmv_gpusparse", problem, "cpu"])]
    commands += [Command([programs / "solve_petsc", problem], ranks=ranks) for ranks in sorted({1, CORES})]
    for job in ("product", "bcgs", "gpusparse"):
        commands += [Command([*adapter, job], {"OPENBLAS_NUM_THREADS": "1"}), Command([*adapter, job], ranks=CORES)]
    results = best_of(commands, rounds)
    results["gpusparse"]["product"] = results["gpusparse"]["optimized"]
    return [[name, route, f"{times['product'] * 1e3:.3f}" if "product" in times else "",
             describe(times, "1e-6") if "1e-6" in times else ""] for route, times in results.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", help="files, or the generators of tests/bench/generators.h")
    parser.add_argument("--programs", type=Path, default=Path("build/bench"))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="holds reservoir/")
    parser.add_argument("--rounds", type=int, default=2, help="how often each program runs, in turn")
    options = parser.parse_args()
    programs, small = options.programs.resolve(), options.data / "reservoir/spe9.mtx.gz"
    in_process, petsc = [], []
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder, "problem")
        for source in options.sources or [str(small) if small.exists() else "flow:3:22", "flow:3:49"]:
            name = make_problem(programs, source, problem)
            in_process += compare_in_one_process(programs, name, problem)
            if (programs / "solve_petsc_adapter").exists():
                petsc += compare_with_petsc(programs, name, problem, options.rounds)
    print_table(["System", "Through", "Product", "Step"], in_process)
    print_table(["System", "Route", "Product", "Step"], petsc)


if __name__ == "__main__":
    main()
