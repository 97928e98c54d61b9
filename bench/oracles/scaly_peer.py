"""Scaly as a peer. Each loop of a twin becomes a function of one iteration under `vmap`."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import scaly as sc
from scaly.codegen import render_c_module

from builds import Entries, Form
from stages import Case, Expr, Loop, Problem, Table, windows

# Its recipe for exports names the first, and its own JIT passes the others.
CLANG_FLAGS = ("-fveclib=libmvec", "-mno-gather", "-mno-scatter")
LIMIT_SECONDS = 300


def vector(x: Any) -> Expr:
    return (x if isinstance(x, sc.Expr) else sc.const(np.asarray(x, dtype=float))).vec()


def cross(a: Expr, b: Expr) -> Expr:
    return sc.stack([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))])


MATHS = SimpleNamespace(
    **{name: getattr(sc.Expr, name) for name in ("sin", "cos", "tanh", "exp", "sqrt", "dot", "sumsqr", "norm_2")},
    sum1=sc.Expr.sum,
    cross=cross,
    vertcat=lambda *parts: sc.concat(map(vector, parts)),
    DM=lambda values: sc.const(np.asarray(values, dtype=float)),
)


def function(name: str, sizes: Sequence[int], body: Callable[..., Expr]) -> Any:
    """Declares a function of any number of vectors: Scaly counts the parameters in the signature."""

    def traced(*arguments: Expr) -> Expr:
        return body(*arguments)

    formals = [inspect.Parameter(f"a{k}", inspect.Parameter.POSITIONAL_ONLY) for k in range(len(sizes))]
    setattr(traced, "__signature__", inspect.Signature(formals))  # noqa: B010
    declarations = [sc.arg(formal.name, size) for formal, size in zip(formals, sizes, strict=True)]
    return sc.function(*declarations, outputs=sc.arg("out"), name=name)(traced)


def stride_of(table: Table) -> int | None:
    """If the rows are evenly spaced windows."""
    stride = int(table[1, 0] - table[0, 0]) if len(table) > 1 else 0
    even = stride >= 0 and np.array_equal(table, windows(len(table), (table[0, 0], stride, table.shape[1])))
    return stride if even else None


def columns_of(table: Table) -> list[Table]:
    """Splits what an iteration reads into arguments as one would write them: this stage, the next, the input."""
    runs = np.split(table, np.flatnonzero((np.diff(table) != 1).any(axis=0)) + 1, axis=1) if table.size else []
    return [part for run in runs for part in np.split(run, [stride_of(run) or run.shape[1]], axis=1) if part.size]


@dataclass(frozen=True)
class Read:
    """Iteration k of a loop gets source[table[k]]."""

    source: Expr
    table: Table

    def mapped(self) -> Expr:
        stride = stride_of(self.table)
        if stride is None:
            return sc.gather(self.source, self.table)
        return sc.window(self.source, int(self.table[0, 0]), stride)


def each(name: str, groups: Sequence[Sequence[Read]], body: Callable[..., Expr], scalar: bool) -> Expr:
    """The joined results of `body` over a loop. It gets one vector for each group of reads.

    Without the `scalar` hint, a large body stays thousands of tiny loops, in megabytes of C.
    """
    reads = [read for group in groups for read in group]

    def stage(*arguments: Expr) -> Expr:
        rest = iter(arguments)
        parts = [[next(rest) for _ in group] for group in groups]
        result = vector(body(*(sc.concat(p) if len(p) > 1 else p[0] if p else None for p in parts)))
        return result.scalar() if scalar else result

    callee, count = function(name, [read.table.shape[1] for read in reads], stage), len(reads[0].table)
    if count == 1:
        return callee(*(sc.gather(read.source, read.table[0]) for read in reads))
    return sc.vmap(callee, count)(*(read.mapped() for read in reads)).vec()


def split(source: Expr, table: Table) -> list[Read]:
    return [Read(source, part) for part in columns_of(table)]


def result_of(loop: Loop, which: int) -> Callable[..., Expr]:
    return lambda *arguments: loop.body(*arguments)[which]


def values(problem: Problem, z: Expr, p: Expr) -> tuple[Expr, Expr]:
    """The cost and the constraints."""
    if first := problem.shared:
        shared = each("shared", [split(z, first.z), split(p, first.p)], first.body, not first.matrices)
        rows_of_shared = np.arange(shared.size).reshape(len(first.z), -1)
    cost, parts = sc.const(0.0), []
    for k, loop in enumerate(problem.loops):
        groups = [split(z, loop.z), split(p, loop.p), *([Read(shared, rows_of_shared[u])] for u in loop.uses)]
        sample = loop.body(*(sc.sym("x", sum(read.table.shape[1] for read in group)) for group in groups))
        if isinstance(sample[0], sc.Expr):
            cost += each(f"cost{k}", groups, result_of(loop, 0), scalar=True).sum()
        if isinstance(sample[1], sc.Expr):
            rows = each(f"rows{k}", groups, result_of(loop, 1), not loop.matrices)
            if loop.adds_to is None:
                parts.append(rows)
            else:
                earlier = sc.concat(parts)
                parts = [earlier + sc.segment_sum(rows, loop.adds_to.ravel(), earlier.size)]
    return cost, sc.concat(parts)


def derivative(cost: Expr, g: Expr, z: Expr, lam: Expr) -> Any:
    """The Hessian of the Lagrangian, or with no `lam` the Jacobian of `g`."""
    if lam is None:
        return sc.sparse_jacobian(g, z)
    return sc.sparse_hessian(cost + sc.dot(lam, g) if g.size else cost, z, triangle="upper")


def whole(problem: Problem, z: Expr, p: Expr, lam: Expr = None) -> tuple[Expr, Entries]:
    """What its manual recommends: the sparse derivative of the whole mapped problem, in Scaly's own order."""
    cost, g = values(problem, z, p)
    matrix = derivative(cost, g, z, lam)
    return matrix.values, (matrix.sparsity.rows, matrix.sparsity.cols)


def block(loop: Loop, v: Expr, q: Expr, lam: Expr = None) -> Any:
    cost, g = map(vector, loop.body(v, q))
    return derivative(cost.sum(), g, v, lam)


def staged(problem: Problem, z: Expr, p: Expr, lam: Expr = None) -> tuple[Expr, Entries]:
    """The derivative of one iteration, mapped and summed by hand, which spares Scaly a colouring of the whole."""
    parts, places, first_row = [], [], 0
    for k, loop in enumerate(problem.loops):
        v, q = sc.sym("v", loop.z.shape[1]), sc.sym("q", loop.p.shape[1])
        height = vector(loop.body(v, q)[1]).size
        rows = windows(len(loop.z), (first_row, height, height)) if loop.adds_to is None else loop.adds_to
        first_row += rows.size if loop.adds_to is None else 0
        if lam is None and not height:
            continue
        pattern = block(loop, v, q, None if lam is None else sc.sym("lam", height)).sparsity
        if not pattern.nnz:
            continue

        def body(v: Expr, q: Expr, weights: Expr = None, loop: Loop = loop) -> Expr:
            return block(loop, v, q, vector([]) if lam is not None and weights is None else weights).values

        groups = [[Read(z, loop.z)], split(p, loop.p), [] if lam is None else split(lam, rows)]
        parts.append(each(f"block{k}", groups, body, not loop.matrices))
        pairs = np.stack([(rows if lam is None else loop.z)[:, pattern.rows], loop.z[:, pattern.cols]], axis=-1)
        places.append((pairs if lam is None else np.sort(pairs)).reshape(-1, 2))
    terms, entries = sc.concat(parts), np.concatenate(places)
    distinct, first, slots = np.unique(entries, axis=0, return_index=True, return_inverse=True)
    if len(distinct) < len(entries):
        order = np.argsort(first)  # as they first come, so that most terms stay in sequence
        terms, entries = sc.segment_sum(terms, np.argsort(order)[slots.ravel()], len(distinct)), distinct[order]
    return terms, entries.T.tolist()


def forms(case: Case) -> Iterator[Form]:
    problem = case.twin(MATHS)
    sizes = [len(problem.z), len(problem.p)]
    if case.oracle == "hess":
        sizes.append(values(problem, sc.sym("z", sizes[0]), sc.sym("p", sizes[1]))[1].size)

    def form(assemble: Callable[..., tuple[Expr, Entries]]) -> Form:
        entries: list[Sequence[int]] = []

        def body(*arguments: Expr) -> Expr:
            result, entries[:] = assemble(problem, *arguments)
            return result

        # `cpu` reaches only a comment: the source takes its lanes from the C compiler's -march, so it serves any CPU.
        module = render_c_module(function("oracle", sizes, body), cpu="native", vector_libm="glibc", reciprocal=True)
        return Form(assemble.__name__, [module.body], module.workspace_size, entries, LIMIT_SECONDS, CLANG_FLAGS)

    yield form(whole)
    if not problem.shared:
        yield form(staged)
