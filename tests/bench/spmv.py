#!/usr/bin/env python3
"""Times our product beside every peer that was built, and prints Markdown tables."""

import argparse
import tempfile
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

from measure import CORES, Command, Results, add_common_options, any_vendor, best_of, microseconds, parse_options
from measure import print_table, run

GENERATED = [
    "stencil:5:1700", "stencil:7:128", "stencil:27:80",
    "grid:2:90", "grid:3:70", "grid:4:58", "grid:5:50", "grid:6:44", "grid:7:40", "grid:8:36",
    "powerlaw:1500000",
]
SIMULATED = [
    "stencil:5:300", "stencil:27:32", "grid:2:40", "grid:3:10", "grid:4:24", "grid:5:20", "grid:7:16", "grid:8:20",
    "flow:3:40", "mesh:1:500000", "mesh:3:2000000", "powerlaw:100000", "row:800000", "column:800000",
]


def find_sources(data: Path, simulated: bool) -> list[str]:
    files = sorted(data.glob("reservoir/*.mtx*")) + sorted(data.glob("collection/*.mtx*"))
    return [str(file) for file in files if "_b." not in file.name] + (SIMULATED if simulated else GENERATED)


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


def peer_times(result: Results) -> dict[str, float]:
    return {f"{library} {variant}": time for library, variants in result.items() for variant, time in variants.items()
            if library not in ("gpusparse", "floor", "problem")}


def print_with_means(header: Sequence[str], rows: Sequence[Sequence[str | float]]) -> None:
    """The cells that are numbers are ratios."""
    means = [f"{geometric_mean(map(float, column)):.2f}" if isinstance(column[0], float) else ""
             for column in zip(*rows)]
    text = [[f"{cell:.2f}" if isinstance(cell, float) else cell for cell in row] for row in rows]
    print_table(header, [*text, ["geometric mean", *means[1:]]])


def print_times(results: dict[str, Results], on_gpu: bool) -> None:
    """Times are in microseconds, and the costs of optimising and repacking in plain products."""
    peers = sorted({library for result in results.values() for library in result} - {"gpusparse", "floor", "problem"})
    rows: list[list[str | float]] = []
    for name, result in results.items():
        ours, theirs = result["gpusparse"], peer_times(result)
        best, floor = min(theirs.values()), min(result["floor"].values())
        rows.append([name, f"{result['problem']['values']:,.0f}",
                     *(microseconds(min(result[library].values())) for library in peers),
                     *map(microseconds, (floor, ours["plain"], ours["optimized"])),
                     best / ours["optimized"], best / floor, best / ours["float values"],
                     *(f"{ours[step] / ours['plain']:.1f}" for step in ("optimize", "repack")),
                     f"{ours['memory']:.2f}"])
        if on_gpu:
            given = "bsr" if result["problem"]["declares blocks"] else "csr"
            rows[-1] += [min(time for variant, time in theirs.items() if given in variant) / ours["optimized"],
                         ours["link"] / ours["update"], ours["link"] / ours["pageable update"]]
    columns = ["Floor", "Plain", "Optimised", "Ratio", "At the floor", "Float values", "Optimising", "Repacking",
               "Memory", *(["Ratio, same format", "Update over link", "From pageable"] if on_gpu else [])]
    print_with_means(["Matrix", "Values", *peers, *columns], rows)


def draw_chart(results: dict[str, Results], path: Path) -> None:
    figure = import_module("matplotlib.figure").Figure(figsize=(10, 4.5), layout="constrained")
    axes = figure.subplots()
    best = [min(peer_times(result).values()) for result in results.values()]
    ratios = [[peer / result[library][variant] for peer, result in zip(best, results.values())]
              for library, variant in (("gpusparse", "optimized"), ("gpusparse", "float values"), ("floor", "read"))]
    axes.bar(list(results), ratios[0], label="optimised")
    axes.plot(ratios[1], "o", color="tab:orange", label="with float values")
    axes.plot(ratios[2], "k_", markersize=12, label="only reading every value, x and y")
    axes.axhline(1, color="grey")
    axes.set(ylabel="speed over the best peer's", ylim=(0, 5))
    axes.tick_params("x", labelrotation=90)
    axes.legend()
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", help="files, or the generated kinds in generators.h (default: all)")
    add_common_options(parser, rounds=3)
    parser.add_argument("--chart", type=Path, help="also draw the ratios into this picture")
    options = parse_options(parser)
    if options.chart:
        import_module("matplotlib")  # fail before measuring
    programs, times = options.programs, {}
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder, "problem")
        for source in options.sources or find_sources(options.data, options.simulator is not None):
            size = run(Command([programs / "bench_problem", source, problem]))
            ours = Command([programs / "spmv_gpusparse", problem, options.device])
            peers = [peer.with_arguments(problem) for peer in peer_commands(programs, options.device)]
            times[name_of(source)] = size | best_of([ours, *peers], options.rounds)
    print_times(times, not options.device.startswith("cpu"))
    if options.chart:
        draw_chart(times, options.chart)


if __name__ == "__main__":
    main()
