#!/usr/bin/env python3
"""Times a Newton step (new values, ILU(0), BiCGStab) beside its peers."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from measure import CORES, Command, add_common_options, best_of, parse_options, print_table, run

RESERVOIRS = ["spe9", "spe9_next", "spe9_ow", "drogon"]
GENERATED = ["flow:1:49", "flow:2:49", "flow:3:49", "flow:1:106", "flow:3:106"]
TOLERANCES = ["1e-2", "1e-6"]


def make_problem(programs: Path, source: str, path: Path) -> str:
    """The right-hand side of NAME.mtx is NAME_b.mtx where that exists. Returns the problem's name."""
    name, dot, suffixes = Path(source).name.partition(".")
    side = Path(source).with_name(f"{name}_b{dot}{suffixes}")
    run(Command([programs / "bench_problem", source, path, side if side.exists() else "random"]))
    return name


def describe(times: dict[str, float], tolerance: str) -> str:
    return f"{times[tolerance] * 1e3:,.2f} ({times[tolerance + ' iterations']:.0f})" if tolerance in times else "fails"


def peers_for(programs: Path, device: str) -> list[Command]:
    backend = device.split(":")[0]
    if backend != "cpu":
        return [Command([programs / f"solve_{backend}"])]
    petsc = [Command([programs / "solve_petsc"], ranks=ranks) for ranks in sorted({1, CORES})]
    return [peer for peer in [*petsc, Command([programs / "solve_dune"])] if Path(peer.words[0]).exists()]


def compare_times(programs: Path, sources: Sequence[str], problem: Path, device: str, rounds: int) -> None:
    """A cell is milliseconds, and iterations in brackets. A ratio is the best peer's time over ours."""
    ours = ["gpusparse", "ilu0", "float"]
    commands = [Command([programs / "solve_gpusparse", problem, device, variant]) for variant in ours]
    commands += [peer.with_arguments(problem) for peer in peers_for(programs, device)]
    measured = [(make_problem(programs, source, problem), best_of(commands, rounds)) for source in sources]
    peers = sorted({library for _, results in measured for library in results} - set(ours))
    rows: list[list[str]] = []
    ratios: dict[str, list[float]] = defaultdict(list)
    for name, results in measured:
        once = [f"{results['gpusparse']['analysis'] * 1e3:,.0f}", f"{results['ilu0']['memory']:.2f}"]
        for tolerance in TOLERANCES:
            times = [results[peer][tolerance] for peer in peers if tolerance in results.get(peer, {})]
            both = [min(times) / results[v][tolerance] for v in ours[:2] if times and tolerance in results[v]]
            for variant, ratio in zip(["the default", "ILU(0)"], both if len(both) == 2 else []):
                ratios[f"{variant} to {tolerance}"].append(ratio)
            cells = [describe(results.get(library, {}), tolerance) for library in peers + ours]
            rows.append([name, tolerance, *cells, " / ".join(f"{ratio:.2f}" for ratio in both), *once])
            once = ["", ""]
    header = ["System", "To", *peers, "Default", "ILU(0)", "Float factors", "Ratios", "Analysis", "Memory"]
    print_table(header, rows)
    for label, values in sorted(ratios.items()):
        print(f"Geometric mean for {label}: {geometric_mean(values):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", help="files, or the generators of tests/bench/generators.h")
    add_common_options(parser, rounds=1)
    options = parse_options(parser)
    files = [str(file) for name in RESERVOIRS if (file := options.data / f"reservoir/{name}.mtx.gz").exists()]
    sources = options.sources or ([*files[:1], "mesh:1:100000"] if options.simulator else files + GENERATED)
    with tempfile.TemporaryDirectory() as folder:
        compare_times(options.programs, sources, Path(folder, "problem"), options.device, options.rounds)


if __name__ == "__main__":
    main()
