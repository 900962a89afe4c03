"""Reads the declarations of the public headers. One that it does not understand is an error, never skipped."""
import re
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Variable:
    """A parameter, a field or a result."""
    name: str
    base: str
    stars: int = 0
    const: bool = False
    extent: str = ""


@dataclass
class Function:
    result: Variable  # carries the function's name
    parameters: list[Variable]


@dataclass
class Header:
    macros: dict[str, str] = field(default_factory=dict)
    enums: list[list[str]] = field(default_factory=list)  # "NAME" or "NAME = VALUE"
    enum_types: list[str] = field(default_factory=list)
    handles: list[str] = field(default_factory=list)
    structs: dict[str, list[Variable]] = field(default_factory=dict)
    callbacks: list[Function] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)

    def constants(self) -> list[str]:
        return [*self.macros, *(item.split()[0] for items in self.enums for item in items)]


def variables(text: str) -> list[Variable]:
    """Splits a declaration such as `const int32_t *a, b[2]`."""
    head = re.fullmatch(r"(const )?(?:struct )?(\w+) (.*)", text.strip())
    matches = [re.fullmatch(r" ?(\**)(\w+)(?:\[(.+)])?", part) for part in head[3].split(",")] if head else []
    if not head or not all(matches):
        raise SystemExit(f"cannot read the declaration `{text}`")
    return [Variable(m[2], head[2], len(m[1]), bool(head[1]), m[3] or "") for m in matches if m]


def function(result: str, parameters: str) -> Function:
    return Function(variables(result)[0], [variables(p)[0] for p in parameters.split(",") if p != "void"])


def fields(body: str, header: Header) -> list[Variable]:
    """A field that spells out a function pointer also adds the callback gsp_FIELD_callback to the header."""
    found = []
    for text in body.split(";")[:-1]:
        if m := re.fullmatch(r"(.*)\(\*(\w+)\)\((.*)\)", text):
            header.callbacks.append(function(f"{m[1]}gsp_{m[2]}_callback", m[3]))
            text = f"gsp_{m[2]}_callback *{m[2]}"
        found += variables(text)
    return found


def read_header(path: Path) -> Header:
    text = re.sub(r"/\*.*?\*/|//[^\n]*|\\\n", "", path.read_text(), flags=re.S)
    header = Header(macros=dict(re.findall(r"^#define (GSP_\w+) +(\d+) *$", text, re.M)))
    text = re.sub(r"^#ifdef __cplusplus.*?^#e[^\n]*|^#[^\n]*", "", text, flags=re.S | re.M)
    for statement in re.findall(r" ?((?:[^;{]|\{.*?})+);", " ".join(text.split())):
        if m := re.fullmatch(r"(?:typedef )?enum (?:\w+ )?\{(.*)} ?(\w*)", statement):
            header.enums.append([item.strip() for item in m[1].split(",") if item.strip()])
            header.enum_types.append(m[2])
        elif m := re.fullmatch(r"typedef struct (\w+) \{(.*)} \1", statement):
            header.structs[m[1]] = fields(m[2], header)
        elif m := re.fullmatch(r"typedef struct (\w+) \1", statement):
            header.handles.append(m[1])
        elif m := re.fullmatch(r"(typedef|GSP_API) ([^(]*)\((.*)\)", statement):
            (header.callbacks if m[1] == "typedef" else header.functions).append(function(m[2], m[3]))
        else:
            raise SystemExit(f"{path.name}: cannot read `{statement}`")
    return header


def read_headers(include: Path) -> dict[str, Header]:
    """The topic headers by name: those that gpusparse.h includes."""
    names = re.findall(r'#include "(\w+)\.h"', (include / "gpusparse/gpusparse.h").read_text())
    return {name: read_header(include / f"gpusparse/{name}.h") for name in names}
