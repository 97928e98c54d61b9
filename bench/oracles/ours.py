"""Builds a model with scalyc."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from builds import Build, Failure, c_flags, child_seconds, run
from stages import Case

CC = shlex.split(os.environ.get("CC", "gcc"))
# The peers' C is compiled with contraction, so "fma" is the like-for-like build.
BUILDS = {"fma": ["--fma"], "strict": [], "c": ["--fma"], "f32": ["--fma", "--float", "f32"]}


def numbers(header: str, pattern: str) -> list[int]:
    found = re.search(pattern, header)
    if not found:
        raise Failure(f"the header has nothing like {pattern}")
    return [*map(int, re.findall(r"\d+", found[1]))]


def build_ours(name: str, scalyc: Sequence[object], models: Path, case: Case, cpu: str, folder: Path) -> Build:
    """`name` is a key of BUILDS, and `scalyc` is the compiler with any further options."""
    target = folder / f"{name}.o"
    output = target.with_suffix(".c") if name == "c" else target
    export = f"{models / case.name}.apsi:{case.oracle}", "-D", f"{case.family.constant}={case.size}"
    start = child_seconds()
    run("build", scalyc[0], *export, "--cpu", cpu, *BUILDS[name], *scalyc[1:], "-o", output)
    if output != target:
        run("build", *CC, *c_flags(cpu), "-c", output, "-o", target)
    seconds = child_seconds() - start

    header = target.with_suffix(".h").read_text()
    rows, starts = (numbers(header, rf"_csc_{table}\[\w*\] = {{([^}}]*)") for table in ("row_ind", "col_ptr"))
    columns = [j for j, (first, end) in enumerate(pairwise(starts)) for _ in range(first, end)]
    (work,) = numbers(header, rf"#define {case.oracle}_SZ_W (\d+)")
    real = "float32" if re.search(rf"\b{case.oracle}\(const float\*", header) else "float64"
    return Build(name, [str(target)], seconds, work, (rows, columns), case.oracle, real)
