#!/usr/bin/env python3
"""Rewrites generated/, the Fortran declarations of the public headers. Run it after changing one of those."""
import textwrap
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from headers import Function, Header, Variable, read_headers

SCALARS = {
    "bool": "logical(c_bool)", "char": "character(kind=c_char)", "double": "real(c_double)", "float": "real(c_float)",
    "int": "integer(c_int)", "unsigned": "integer(c_int)", "size_t": "integer(c_size_t)",
    "uint8_t": "integer(c_int8_t)", "int32_t": "integer(c_int32_t)",
    "int64_t": "integer(c_int64_t)", "uint64_t": "integer(c_int64_t)",
}
ZEROS = {"logical": ".false.", "character": "c_null_char", "type(c_ptr)": "c_null_ptr",
         "type(c_funptr)": "c_null_funptr", "real": "0", "integer": "0"}

# What a C prototype does not say about a pointer: that it may be NULL, or that it is an array to be written.
OPTIONAL = {"allocator", "diagonals", "first_row", "list", "mask", "options", "result", "spgemm"}
WRITTEN_ARRAYS = {"diagonals", "list", "statuses", "values"}


class Translator:
    def __init__(self, headers: dict[str, Header]) -> None:
        self.handles = {name for header in headers.values() for name in header.handles}
        self.types = SCALARS | {name: f"type({name})" for name in self.handles}
        for header in headers.values():
            self.types |= {name: "integer(c_int)" for name in header.enum_types}
            self.types |= {name: f"type({name})" for name in header.structs}
            self.types |= {callback.result.name: "type(c_funptr)" for callback in header.callbacks}

    def is_opaque(self, v: Variable) -> bool:
        """Whether Fortran holds the pointer itself, and not what it points to."""
        return v.base == "void" or v.base in self.handles or v.base.endswith("_callback")

    def value_type(self, v: Variable) -> str:
        return "type(c_ptr)" if v.base == "void" or v.stars and not self.is_opaque(v) else self.types[v.base]

    def field(self, v: Variable) -> tuple[str, str]:
        kind = self.value_type(v)
        zero = next((zero for start, zero in ZEROS.items() if kind.startswith(start)), f"{v.base}()")
        return kind, f"{v.name}({v.extent}) = {zero}" if v.extent else f"{v.name} = {zero}"

    def parameter(self, v: Variable) -> tuple[str, str]:
        if v.stars == int(self.is_opaque(v)):
            return f"{self.value_type(v)}, value", v.name
        kind = self.value_type(v) if self.is_opaque(v) else self.types[v.base]
        # Never intent(out): a call that fails may leave the argument as it was.
        kind += ", intent(in)" if v.const else ", intent(inout)"
        # Without this, gfortran assumes that what a struct's pointers lead to is neither written nor remembered.
        kind += ", target" * (v.const and v.base not in SCALARS)
        is_array = v.base in SCALARS if v.const else v.name in WRITTEN_ARRAYS and v.base != "gsp_dense"
        return kind + ", optional" * (v.name in OPTIONAL), v.name + "(*)" * is_array

    def procedure(self, f: Function, is_callback: bool) -> Iterator[str]:
        name, binding, prefix = f.result.name, "bind(c)", ""
        if not is_callback and any(v.base == "char" for v in [f.result, *f.parameters]):
            name, binding = f"{name}_c", f"bind(c, name='{name}')"  # text.finc gives the plain name Fortran strings
            prefix = "pure " * (f.result.base == "char")
        returns = f.result.base != "void" or f.result.stars
        keyword = "function" if returns else "subroutine"
        if returns:
            prefix += self.value_type(f.result) + " "
        yield f"    {prefix}{keyword} {name}({', '.join(v.name for v in f.parameters)}) {binding}"
        yield "        import"
        yield from declarations([self.parameter(v) for v in f.parameters], indent=8)
        yield f"    end {keyword}"

    def paragraphs(self, header: Header) -> Iterator[list[str]]:
        yield [f"integer(c_int), parameter :: {name} = {value}" for name, value in header.macros.items()]
        for items in header.enums:
            yield ["enum, bind(c)", *(f"    enumerator :: {item}" for item in items), "end enum"]
        for name in header.handles:
            yield [f"type, bind(c) :: {name}", "    type(c_ptr) :: handle = c_null_ptr", "end type"]
        for name, fields in header.structs.items():
            yield [f"type, bind(c) :: {name}", *declarations([self.field(v) for v in fields], indent=4), "end type"]
        for f in header.callbacks:
            yield ["abstract interface", *self.procedure(f, is_callback=True), "end interface"]
        if header.functions:
            bodies = [line for f in header.functions for line in ["", *self.procedure(f, is_callback=False)]]
            yield ["interface", *bodies[1:], "end interface"]


def declarations(pairs: list[tuple[str, str]], indent: int) -> Iterator[str]:
    for kind, group in groupby(pairs, key=lambda pair: pair[0]):
        yield f"{' ' * indent}{kind} :: {', '.join(entity for _, entity in group)}"


def fold(line: str) -> str:
    """Continues a long line, but never inside `name = value`."""
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    pieces = textwrap.wrap(line.replace(" = ", "="), 104, subsequent_indent=indent)
    return " &\n".join(pieces).replace("=", " = ").replace("(kind = ", "(kind=").replace("name = '", "name='")


def generate(headers: dict[str, Header]) -> dict[str, str]:
    """The text of each file in generated/."""
    translator = Translator(headers)
    files = {}
    for name, header in headers.items():
        paragraphs = [[f"! Written by generate.py from {name}.h, which holds the documentation."]]
        paragraphs += filter(None, translator.paragraphs(header))
        files[f"{name}.finc"] = "\n\n".join("\n".join(map(fold, lines)) for lines in paragraphs) + "\n"
    return files


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    for file, text in generate(read_headers(here.parents[2] / "include")).items():
        (here / "generated" / file).write_text(text)
