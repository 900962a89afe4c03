#!/usr/bin/env python3
"""Times our product beside every peer that was built, and prints Markdown tables.

With --simulator it compares counts of work with rocSPARSE's instead of times.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from statistics import geometric_mean

from measure import CORES, COUNTS, Command, Results, any_vendor, best_of, count_work, microseconds, print_table, run

GENERATED = [
    "stencil:5:1700", "stencil:7:128", "stencil:27:80",
    "grid:2:90", "grid:3:70", "grid:4:58", "grid:5:50", "grid:6:44", "grid:7:40", "grid:8:36",
    "powerlaw:1500000",
]


def find_sources(data: Path) -> list[str]:
    files = sorted(data.glob("reservoir/*.mtx*")) + sorted(data.glob("collection/*.mtx*"))
    return [str(file) for file in files if "_b." not in file.name] + GENERATED


def name_of(source: str) -> str:
    return Path(source).name.split(".")[0]


def peer_commands(programs: Path, device: str) -> list[Command]:
    backend = device.split(":")[0]
    if backend != "cpu":
        return [Command([programs / f"spmv_{backend}"])]
    commands = [
        Command([programs / "read_floor"]),
        Command([programs / "spmv_eigen"]),
        Command([programs / "spmv_mkl"]),
        Command([programs / "spmv_mkl"], any_vendor(programs)),
        Command([programs / "spmv_petsc"], ranks=1),
        Command([programs / "spmv_petsc"], ranks=CORES),
    ]
    return [command for command in commands if Path(command.words[0]).exists()]


def print_times(results: dict[str, Results]) -> None:
    peers = sorted({library for result in results.values() for library in result} - {"gpusparse", "floor", "problem"})
    rows, ratios = [], {}
    for name, result in results.items():
        ours = result["gpusparse"]
        best, variant = min((time, f"{peer} {variant}") for peer in peers for variant, time in result[peer].items())
        ratios[name] = best / ours["optimized"]
        rows.append(
            [name, f"{result['problem']['values']:,.0f}"]
            + [microseconds(min(result[library].values())) for library in peers + ["floor"]]
            + [microseconds(ours["plain"]), microseconds(ours["optimized"]), f"{ratios[name]:.2f}"]
            + [f"{ours[step] / ours['plain']:.1f}" for step in ("optimize", "repack")]
            + [f"{ours['memory']:.2f}", variant]
        )
    columns = ["Read", "Plain", "Optimised", "Ratio", "Optimising", "Repacking", "Memory", "Best peer"]
    print_table(["Matrix", "Values", *peers, *columns], rows)
    print(f"Times in microseconds. Geometric mean of the ratios: {geometric_mean(ratios.values()):.2f}")


def print_counts(counts: dict[str, dict[str, Counter[str]]]) -> None:
    rows = []
    for name, steps in counts.items():
        plain = steps["plain"]
        rows.append(
            [name]
            + [f"{plain[count] / steps['optimized'][count]:.2f}" for count in COUNTS]
            + [" / ".join(f"{steps[step][c] / plain[c]:.1f}" for c in COUNTS) for step in ("optimize", "repack")]
            + [f"{steps['update']['sent']:,}"]
        )
    means = [geometric_mean(s["plain"][count] / s["optimized"][count] for s in counts.values()) for count in COUNTS]
    rows.append(["geometric mean"] + [f"{mean:.2f}" for mean in means] + ["", "", ""])
    print_table(["Matrix", "Instructions", "Requests", "Bytes", "Optimising", "Repacking", "Update sends"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", help="files, or the generated kinds in generators.h (default: all)")
    parser.add_argument("--programs", type=Path, default=Path("build/bench"))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="holds reservoir/ and collection/")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=3, help="how often each program runs, in turn")
    parser.add_argument("--simulator", type=Path, help="the amdsim command")
    options = parser.parse_args()
    programs = options.programs.resolve()
    times, counts = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder, "problem")
        for source in options.sources or find_sources(options.data):
            size = run(Command([programs / "bench_problem", source, problem]))
            ours = [programs / "spmv_gpusparse", problem]
            if options.simulator:
                counts[name_of(source)] = count_work(options.simulator, [*ours, "hip"])
            else:
                peers = [peer.with_arguments(problem) for peer in peer_commands(programs, options.device)]
                times[name_of(source)] = size | best_of([Command([*ours, options.device]), *peers], options.rounds)
    if options.simulator:
        print_counts(counts)
    else:
        print_times(times)


if __name__ == "__main__":
    main()
