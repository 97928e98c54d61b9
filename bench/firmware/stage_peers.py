"""One stage's Jacobian from CasADi and from Scaly, in float throughout."""

from collections.abc import Callable, Iterator
from pathlib import Path

import casadi as ca
import scaly as sc
from scaly.codegen import render_c_module

import casadi_peer
import scaly_peer
from cortex_m4 import Contestant, compile_c
from stages import Expr, Loop, Maths

Stage = Callable[[Maths], Loop]


def compile_in_float(source: str, object_file: Path) -> Path:
    """Both peers write the twins' constants, types and maths functions in double."""
    renamed = "".join(f"#define {name} {name}f\n" for name in ("sin", "cos", "tanh"))
    headers = "".join(f"#include <{name}.h>\n" for name in ("math", "stddef", "stdint", "stdio", "string"))
    prelude = f"{headers}{renamed}#define double float\n#define casadi_int int\n"
    return compile_c(prelude + source, object_file, "-fsingle-precision-constant")


def places(rows: Expr, columns: Expr, loop: Loop) -> list[int]:
    return [int(row * loop.z.shape[1] + column) for row, column in zip(rows, columns, strict=True)]


def casadi_jacobian(stage: Stage, mode: str = "forward") -> ca.Function:
    v, q = casadi_peer.symbols(stage(ca), ca.SX)
    cost, g = casadi_peer.evaluate(stage(ca), [v, q])
    return ca.Function("oracle", [v, q], [casadi_peer.derivative("jac", mode, cost, g, v, None)], {"cse": True})


def casadi_forms(stage: Stage, folder: Path) -> Iterator[Contestant]:
    for mode in casadi_peer.MODES:
        function, generator = casadi_jacobian(stage, mode), ca.CodeGenerator("peer")
        generator.add(function)
        rows, columns = function.sparsity_out(0).get_triplet()
        built = compile_in_float(generator.dump(), folder / f"casadi_{mode}.o")
        # It asks for a workspace, but the C of an SX function keeps everything in locals.
        yield Contestant(f"CasADi, {mode}", built, 0, places(rows, columns, stage(ca)))


def scaly_form(stage: Stage, folder: Path, is_scalar: bool) -> Contestant:
    loop = stage(scaly_peer.MATHS)
    patterns = []

    def jacobian(v: Expr, q: Expr) -> Expr:
        matrix = sc.sparse_jacobian(loop.body(v, q)[1], v)
        patterns.append(matrix.sparsity)
        return matrix.values.scalar() if is_scalar else matrix.values

    function = scaly_peer.function("oracle", [loop.z.shape[1], loop.p.shape[1]], jacobian)
    module = render_c_module(function, lanes=1, dialect="c")
    name = "scalars" if is_scalar else "loops"
    built = compile_in_float(module.body, folder / f"scaly_{name}.o")
    return Contestant(
        f"Scaly, {name}", built, module.workspace_size, places(patterns[-1].rows, patterns[-1].cols, loop)
    )


def forms(stage: Stage, folder: Path) -> list[Contestant]:
    return [*casadi_forms(stage, folder), scaly_form(stage, folder, True), scaly_form(stage, folder, False)]
