#!/usr/bin/env python3
"""drift.py SOURCE CC FC LIBRARY: fails where the Fortran module and the C headers have drifted apart.

The declarations must be those that the headers translate to. Since the translation could itself be wrong, the two
compilers must also agree on every constant, size and offset, and the module must have all that the library exports.
Then drifts are planted in a copy, and each must be found.
"""
import difflib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from generate import generate
from headers import read_headers

MODULE = "src/adapters/fortran"
SOURCE, CC, FC, LIBRARY = sys.argv[1:]


def run(folder: Path, *command: str) -> str:
    """What the command prints, complaints included."""
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def differences(from_c: str, from_fortran: str) -> str:
    lines = difflib.unified_diff(from_c.splitlines(), from_fortran.splitlines(), "C", "Fortran", n=1, lineterm="")
    return "\n".join(lines)


def declaration_drift(root: Path) -> str:
    wanted = generate(read_headers(root / "include"))
    found = {path.name: path.read_text() for path in (root / MODULE / "generated").iterdir()}
    return "".join(differences(wanted.get(name, ""), found.get(name, "")) for name in sorted({*wanted, *found}))


def compiled_drift(root: Path) -> str:
    headers = read_headers(root / "include").values()
    structs = {name: fields for header in headers for name, fields in header.structs.items()}
    facts = [(name, name, name) for header in headers for name in header.constants()]  # a label, C, Fortran
    for name, fields in structs.items():
        facts.append((f"size of {name}", f"sizeof({name})", f"c_sizeof(a_{name})"))
        for f in fields:
            member = f"a_{name}%{f.name}"
            facts += [(f"size of {name}.{f.name}", f"sizeof(({name} *)0)->{f.name}", f"c_sizeof({member})"),
                      (f"offset of {name}.{f.name}", f"offsetof({name}, {f.name})",
                       f"transfer(c_loc({member}), 0_c_intptr_t) &\n- transfer(c_loc(a_{name}), 0_c_intptr_t)")]
    exported = [line.split()[-1] for line in run(root, "nm", "-D", "--defined-only", LIBRARY).splitlines()]
    (root / "probe.c").write_text("\n".join([
        "#include <gpusparse/gpusparse.h>", "#include <stdio.h>", "int main(void) {",
        *(f'printf("{label}: %ld\\n", (long)({c}));' for label, c, _ in facts), "}\n"]))
    (root / "probe.f90").write_text("\n".join([
        "use gpusparse", *(f"use gpusparse, only: {name}" for name in exported), "implicit none",
        *(f"type({name}), target :: a_{name}" for name in structs),
        *(f"print '(a, i0)', '{label}: ', &\n{fortran}" for label, _, fortran in facts), "end\n"]))
    complaints = run(root, CC, "-Iinclude", "probe.c", "-o", "probe_c")
    complaints += run(root, FC, "-w", f"-I{MODULE}", "-c", f"{MODULE}/gpusparse.f90")
    complaints += run(root, FC, "-w", "probe.f90", "-o", "probe_fortran")
    if not (root / "probe_c").exists() or not (root / "probe_fortran").exists():
        return complaints
    return differences(run(root, "./probe_c"), run(root, "./probe_fortran"))


Check = Callable[[Path], str]
C, FORTRAN = "include/gpusparse", f"{MODULE}/generated"
# The check, the file, what is replaced in it and by what, and what the report must then mention.
PLANTED: list[tuple[Check, str, str, str, str]] = [
    (declaration_drift, f"{C}/core.h", "GSP_API const", "GSP_API void gsp_new(void); GSP_API const", "gsp_new"),
    (declaration_drift, f"{C}/solver.h", "_discard_factors(", "_discard_factors(int extra, ", "extra"),
    (declaration_drift, f"{C}/matrix.h", "double alpha", "float alpha", "c_float"),
    (declaration_drift, f"{C}/solver.h", "(int32_t iteration", "(int64_t iteration", "c_int64_t"),
    (declaration_drift, f"{C}/solver.h", "GSP_CG,", "GSP_MINRES, GSP_CG,", "GSP_MINRES"),
    (declaration_drift, f"{C}/dense.h", "int64_t rows, cols;", "int64_t cols, rows;", "cols = 0, rows"),
    (declaration_drift, f"{FORTRAN}/core.finc", "type(c_ptr), value :: stream", "type(c_ptr) :: stream", "stream"),
    (compiled_drift, f"{C}/formats.h", "GSP_ROW_MAJOR = 1", "GSP_ROW_MAJOR = 3", "GSP_COLUMN_MAJOR: 4"),
    (compiled_drift, f"{C}/dense.h", "reserved[1]", "reserved[2]", "size of gsp_dense:"),
    (compiled_drift, f"{C}/dense.h", "int64_t rows, cols;", "int64_t cols, rows;", "offset of gsp_dense.rows"),
    (compiled_drift, f"{MODULE}/text.finc", " gsp_version,", "", "gsp_version"),
]


def check_copy(check: Check, file: str = f"{C}/core.h", old: str = "", new: str = "") -> str:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for part in ("include", MODULE):
            shutil.copytree(Path(SOURCE, part), root / part)
        (root / file).write_text((root / file).read_text().replace(old, new, 1))
        return check(root)


def main() -> None:
    if drift := check_copy(declaration_drift) or check_copy(compiled_drift):
        sys.exit(f"{drift}\nThe module differs from the headers. Run {MODULE}/generate.py; "
                 "a new header needs a line in gpusparse.f90, and a call with strings a wrapper in text.finc.")
    for check, file, old, new, mention in PLANTED:
        if mention not in check_copy(check, file, old, new):
            sys.exit(f"{check.__name__} overlooked `{new}` in place of `{old}` in {file}")
    print(f"No drift, and all {len(PLANTED)} planted ones were found.")


if __name__ == "__main__":
    main()
