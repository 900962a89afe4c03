#!/usr/bin/env python3
"""Times batches, products into DIA and with several columns, extraction and assembly, beside their peers."""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from measure import Command, add_common_options, any_vendor, best_of, microseconds, parse_options, print_table, run

Case = tuple[str, list[str]]  # its name, and the programs' arguments

BATCHES = [(3, 3, 400), (3, 3, 200000), (8, 8, 30000), (16, 16, 8000), (32, 32, 2000), (3, 32, 400), (3, 32, 5000)]
SIMULATED_BATCHES = [(3, 3, 20000), (8, 8, 2000), (32, 32, 200), (3, 32, 400), (64, 64, 20)]
BANDS = [(2000, 9, 16), (2000, 33, 64), (200000, 9, 16), (100000, 33, 64)]
SMALL = ["reservoir/spe9.mtx.gz", "collection/wang4.mtx.gz", "collection/bcsstk17.mtx.gz"]
LARGE = ["stencil:7:100", "grid:3:50"]
MOVES = ["stencil:7:21", "stencil:7:46", "stencil:7:100", "grid:3:50"]


def make_problems(programs: Path, sources: Sequence[str], folder: str) -> list[Case]:
    cases = [(Path(source).name.split(".")[0], [str(Path(folder, Path(source).name))]) for source in sources]
    for source, (_, arguments) in zip(sources, cases):
        run(Command([programs / "bench_problem", source, *arguments]))
    return cases


def compare_times(title: str, ours: Command, peers: Sequence[Command], cases: Sequence[Case], rounds: int) -> None:
    """A cell is our time in microseconds, then the best peer's time over ours, where a peer has that operation."""
    rows: list[list[str]] = []
    ratios: dict[str, list[float]] = {}
    built = [peer for peer in peers if Path(peer.words[0]).exists()]
    for name, arguments in cases:
        results = best_of([command.with_arguments(*arguments) for command in [ours, *built]], rounds)
        rows.append([name])
        for variant, seconds in results.pop("gpusparse").items():
            stand_in = "by row" if variant == "by column" else variant  # GraphBLAS has one layout
            theirs = [times[variant if variant in times else stand_in] for times in results.values()
                      if variant in times or stand_in in times]
            found = [min(theirs) / seconds] if theirs else []
            ratios.setdefault(variant, []).extend(found)
            rows[-1].append("; ".join([microseconds(seconds), *(f"{ratio:.2f}" for ratio in found)]))
    means = [f"{geometric_mean(found):.2f}" if found else "" for found in ratios.values()]
    print_table([title, *ratios], [*rows, ["geometric mean", *means]])


def peer_commands(programs: Path, device: str, kind: str) -> list[Command]:
    backend = device.split(":")[0]
    if kind == "move":
        return []
    if backend != "cpu" and kind == "batch":
        return [Command([programs / "batch_cublas"])] if backend == "cuda" else []
    if backend != "cpu":
        return [Command([programs / f"blocks_{backend}", kind])]
    intel = any_vendor(programs)
    serial_mkl = {"MKL_THREADING_LAYER": "sequential"}
    return {
        "batch": [Command([programs / "batch_openblas"]), Command([programs / "batch_mkl"], serial_mkl | intel)],
        "band": [Command([programs / "band_graphblas"])],
        "columns": [Command([programs / "columns_mkl"]), Command([programs / "columns_mkl"], intel)],
    }[kind]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=["batch", "band", "columns", "move"])
    add_common_options(parser, rounds=2)
    options = parse_options(parser)
    programs, simulated = options.programs, options.simulator is not None
    with tempfile.TemporaryDirectory() as folder:
        for kind in options.kinds:
            if kind == "batch":
                batches = SIMULATED_BATCHES if simulated else BATCHES
                cases = [(f"{n} of {a} to {b} rows", [str(a), str(b), str(n)]) for a, b, n in batches]
            elif kind == "band":
                bands = BANDS[:2] if simulated else BANDS
                cases = [(f"{n} rows, {d} diagonals, k = {k}", [str(n), str(d), str(k)]) for n, d, k in bands]
            elif kind == "columns":
                files = [str(options.data / file) for file in SMALL if (options.data / file).exists()]
                problems = make_problems(programs, files + ([] if simulated else LARGE), folder)
                cases = [(f"{name} x {n}", [*path, str(n)]) for name, path in problems for n in (4, 8)]
            else:
                cases = make_problems(programs, MOVES[:2] if simulated else MOVES, folder)
            ours = Command([programs / "blocks_gpusparse", options.device, kind])
            compare_times(kind, ours, peer_commands(programs, options.device, kind), cases, options.rounds)


if __name__ == "__main__":
    main()
