#!/usr/bin/env python3
"""Turns OpenCL sources into C strings named ocl_source_<stem>, with their includes filled in.

usage: embed.py OUTPUT.c OUTPUT.h SOURCE.cl...
"""
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def expand(path: Path) -> str:
    """The file's text; #line keeps a driver's build log pointing at the right place."""
    lines = [f'#line 1 "{path.name}"']
    guard = f"INCLUDED_{path.stem.upper()}"
    for number, line in enumerate(path.read_text(encoding="ascii").splitlines(), start=1):
        include = re.fullmatch(r'#include "(.+)"', line)
        if include:
            lines += [expand(ROOT / include[1]), f'#line {number + 1} "{path.name}"']
        elif line == "#pragma once":
            # All files become one text, in which the pragma would mean nothing.
            lines = [f"#ifndef {guard}", f"#define {guard}", *lines, ""]
        else:
            lines.append(line)
    if lines[0].startswith("#ifndef"):
        lines.append("#endif")
    return "\n".join(lines)


def main() -> None:
    code, header, *sources = map(Path, sys.argv[1:])
    definitions = [f'#include "{header.name}"']
    declarations = ["#pragma once"]
    for source in sources:
        name = f"const char ocl_source_{source.stem}[]"
        characters = ",".join(str(byte) for byte in expand(source).encode("ascii"))
        definitions.append(f"{name} = {{{characters},10,0}};")
        declarations.append(f"extern {name};")
    code.write_text("\n".join(definitions) + "\n")
    header.write_text("\n".join(declarations) + "\n")


if __name__ == "__main__":
    main()
