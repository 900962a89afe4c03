"""files_scipy.py FILE: reads a Matrix Market file into CSR with SciPy, and writes it to FILE.out."""

import sys
import timeit
from collections.abc import Callable

from scipy.io import mmread, mmwrite  # type: ignore[import]


def measure(operation: str, call: Callable[[], object]) -> None:
    calls, seconds = timeit.Timer(call).autorange()
    print("SciPy", operation, min(seconds, *timeit.repeat(call, number=calls, repeat=2)) / calls, sep="\t")


def write() -> None:
    with open(f"{sys.argv[1]}.out", "wb") as file:
        mmwrite(file, matrix, symmetry="general")


matrix = mmread(sys.argv[1], spmatrix=False).tocsr()
measure("reading", lambda: mmread(sys.argv[1], spmatrix=False).tocsr())
measure("writing", write)
