"""CasADi as a peer, and as the reference for every contestant's values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import casadi as ca
import numpy as np

from builds import COMPILE_SECONDS, Entries, Form
from stages import Case, Expr, Loop, Problem, Table, once, windows

# Larger SX forms take minutes to compile and lose: the expanded problem to the loop, and a network's stage to MX.
EXPANDED_OPERATIONS, NETWORK_OPERATIONS = 60_000, 40_000
EXPANDED_SECONDS = 60
MODES = ("forward", "reverse")


def derivative(oracle: str, mode: str, cost: Expr, g: Expr, z: Expr, lam: Expr) -> Expr:
    options = {"allow_forward": mode == "forward", "allow_reverse": mode == "reverse"}
    if oracle == "jac":
        return ca.jacobian(g, z, options)
    hessian, gradient = ca.hessian(cost + ca.dot(lam, g), z)
    return ca.triu(hessian if mode == "forward" else ca.jacobian(gradient, z, options))


def symbols(loop: Loop, kind: Any) -> list[Expr]:
    """One iteration's variables and parameters. They are MX only if `kind` is and the loop has matrix products."""
    sym = kind.sym if loop.matrices else ca.SX.sym
    return [sym("v", loop.z.shape[1]), sym("q", loop.p.shape[1])]


def evaluate(loop: Loop, inputs: Sequence[Expr]) -> list[Expr]:
    """The body's results as symbolic columns, even those that it gives as a number or an empty list."""
    results = loop.body(*inputs)
    return [ca.vec(type(inputs[0])(x)) for x in (results if isinstance(results, tuple) else [results])]


def whole(problem: Problem, oracle: str, kind: Any, mode: str) -> ca.Function:
    """The oracle as one Function, differentiated after all the stages are joined."""
    z, p = kind.sym("z", len(problem.z)), kind.sym("p", len(problem.p))

    def run(loop: Loop, shared: Expr) -> list[Expr]:
        formal = symbols(loop, kind)
        actual = [ca.reshape(x[at.ravel().tolist()], *at.T.shape) for x, at in ((z, loop.z), (p, loop.p))]
        for which in loop.uses:
            formal.append(type(formal[0]).sym("y", shared.size1()))
            actual.append(shared[:, which.tolist()])
        return list(ca.Function("body", formal, evaluate(loop, formal)).map(len(loop.z)).call(actual))

    shared = run(problem.shared, kind())[0] if problem.shared else kind()
    costs, rows = zip(*(run(loop, shared) for loop in problem.loops), strict=True)
    g = kind(0, 1)
    for loop, terms in zip(problem.loops, map(ca.vec, rows), strict=True):
        if loop.adds_to is None:
            g = ca.vertcat(g, terms)
        else:
            where = ca.Sparsity.triplet(g.numel(), terms.numel(), loop.adds_to.ravel().tolist(), range(terms.numel()))
            g += ca.DM(where, 1) @ terms
    lam = kind.sym("lam", g.numel())
    result = derivative(oracle, mode, ca.sum2(ca.horzcat(*costs)), g, z, lam)
    return ca.Function("block", [z, p, lam][: 2 + (oracle == "hess")], [result], {"cse": True})


def reference(case: Case) -> ca.Function:
    """What CasADi interprets to give the expected pattern and values."""
    return whole(case.twin(ca), case.oracle, ca.MX, "forward")


Z, P, LAM, WORK = range(4)  # the arrays that a block reads


@dataclass(frozen=True)
class Sweep:
    """Calls `block` once for each row of the tables, and stores its nonzeros in the result or the workspace."""

    block: ca.Function
    reads: Sequence[tuple[int, Table]]
    writes: Table
    to_work: bool = False


def expansion(oracle: str, loop: Loop, kind: Any) -> tuple[Sweep, ca.Function]:
    """A sweep that stores the shared loop's Taylor coefficients, and the polynomial in (coefficients, offset).

    The loops that use a shared value differentiate the polynomial, so its body runs once however often it is used.
    """
    v, q = symbols(loop, kind)
    n, y = v.numel(), loop.body(v, q)
    slopes = [ca.jtimes(y, v, ca.DM.eye(n)[:, i]) for i in range(n)]
    pairs = [(i, j) for i in range(n) for j in range(i + 1) if oracle == "hess"]
    terms = ca.densify(ca.vertcat(y, *slopes, *(ca.jtimes(slopes[i], v, ca.DM.eye(n)[:, j]) for i, j in pairs)))
    coefficients, d = ca.SX.sym("c", terms.numel()), ca.SX.sym("d", n)
    monomials = ca.vertcat(1, d, *(d[i] * d[j] / (1 + (i == j)) for i, j in pairs))
    polynomial = ca.Function("taylor", [coefficients, d], [ca.reshape(coefficients, y.numel(), -1) @ monomials])
    block = ca.Function("block", [v, q], [terms], {"cse": True})
    writes = windows(len(loop.z), (0, terms.numel(), terms.numel()))
    return Sweep(block, [(Z, loop.z), (P, loop.p)], writes, to_work=True), polynomial


def staged(problem: Problem, oracle: str, entries: Entries, kind: Any, mode: str) -> Iterator[Sweep]:
    """The derivative block of one iteration of each loop, with the places of its nonzeros in the whole matrix."""
    slot = {entry: k for k, entry in enumerate(zip(*entries, strict=True))}
    if problem.shared:
        shared, polynomial = expansion(oracle, problem.shared, kind)
        yield shared
    first_row = 0
    for loop in problem.loops:
        v, q = symbols(loop, kind)
        sym = type(v).sym
        inputs, reads, columns = [v, q], [(Z, loop.z), (P, loop.p)], loop.z
        offsets, used = [], []
        for which in loop.uses:
            inputs.append(sym("c", polynomial.numel_in(0)))
            offsets.append(sym("d", polynomial.numel_in(1)))
            used.append(polynomial(inputs[-1], offsets[-1]))
            reads.append((WORK, shared.writes[which]))
            columns = np.hstack([columns, shared.reads[0][1][which]])
        cost, g = evaluate(loop, [v, q, *used])
        lam, rows = sym("lam", g.numel()), windows(len(loop.z), (first_row, g.numel(), g.numel()))
        if loop.adds_to is None:
            first_row += rows.size
        else:
            rows = loop.adds_to
        result = derivative(oracle, mode, cost, g, ca.vertcat(v, *offsets), lam)
        for offset in offsets:
            result = ca.substitute(result, offset, ca.DM.zeros(offset.shape))
        if result.nnz() == 0:
            continue
        i, j = result.sparsity().get_triplet()
        if oracle == "jac":
            places = np.stack([rows[:, i], columns[:, j]], axis=-1)
        else:
            places = np.sort(np.stack([columns[:, i], columns[:, j]], axis=-1))
            inputs, reads = [*inputs, lam], [*reads, (LAM, rows)]
        writes = np.array([[slot[row, column] for row, column in stage] for stage in places.tolist()])
        yield Sweep(ca.Function("block", inputs, [result], {"cse": True}), reads, writes)


LOOP_SIGNATURE = "void loop{}(int count, const int* at, const double* const* from, double* restrict to, double* w)"


def loop_source(number: int, sweep: Sweep, adds: bool) -> tuple[str, list[int]]:
    """C that inlines the block in a loop, and the indices that it reads. Contiguous data is used in place."""
    lines, tables = [], []

    def contiguous(table: Table) -> bool:
        return bool(np.all(np.diff(table) == 1))

    for k, (array, table) in enumerate(sweep.reads):
        n = table.shape[1]
        if contiguous(table):
            lines.append(f"arg[{k}] = from[{array}] + {'*at++' if n else 0}; if (!arg[{k}]) __builtin_unreachable();")
        else:
            lines.append(f"double in{k}[{n}]; arg[{k}] = in{k};")
            lines.append(f"for (int i = 0; i < {n}; i++) in{k}[i] = from[{array}][*at++];")
        tables.append(table[:, :1] if contiguous(table) else table)
    n, in_place = sweep.writes.shape[1], contiguous(sweep.writes) and not adds
    if in_place:
        lines.append("res[0] = to + *at++; if (!res[0]) __builtin_unreachable(); block(arg, res, iw, w, 0);")
    else:
        lines.append(f"double out[{n}]; res[0] = out; block(arg, res, iw, w, 0);")
        lines.append(f"for (int i = 0; i < {n}; i++) to[*at++] {'+=' if adds else '='} out[i];")
    tables.append(sweep.writes[:, :1] if in_place else sweep.writes)
    block, generator = sweep.block, ca.CodeGenerator(f"peer{number}")
    generator.add(block)
    source = [
        "#define CASADI_SYMBOL_EXPORT static",
        generator.dump(),
        LOOP_SIGNATURE.format(number) + " { while (count--) {",
        f"const double* arg[{block.sz_arg()}]; double* res[{block.sz_res()}]; casadi_int iw[{block.sz_iw() + 1}];",
        *lines,
        "} }",
    ]
    return "\n".join(source), np.hstack(tables).ravel().tolist()


def c_sources(oracle: str, sweeps: Sequence[Sweep]) -> tuple[list[str], int]:
    """A file for each block, the same at every size, and one for the entry and its index tables; and the workspace."""
    stored = sum(sweep.writes.size for sweep in sweeps if sweep.to_work)
    writers = np.bincount(np.concatenate([sweep.writes.ravel() for sweep in sweeps if not sweep.to_work]))
    files, declarations, calls = [], [], []
    for k, sweep in enumerate(sweeps):
        source, indices = loop_source(k, sweep, adds=not sweep.to_work and writers[sweep.writes].max() > 1)
        files.append(source)
        declarations += [LOOP_SIGNATURE.format(k) + ";", f"static const int at{k}[] = {{{str(indices)[1:-1]}}};"]
        calls.append(f"loop{k}({len(sweep.writes)}, at{k}, from, {'w' if sweep.to_work else 'res[0]'}, w + {stored});")
    entry = [
        *declarations,
        "int oracle(const double** arg, double** res, int* iw, double* w, int mem) {",
        f"const double* from[] = {{arg[0], arg[1], {'arg[2]' if oracle == 'hess' else 0}, w}};",
        f"__builtin_memset(res[0], 0, {len(writers)} * sizeof(double));" if writers.max() > 1 else "",
        *calls,
        "return 0; }",
    ]
    return [*files, "\n".join(entry)], stored + max(sweep.block.sz_w() for sweep in sweeps)


def forms(case: Case) -> Iterator[Form]:
    """CasADi's code for one stage in a C loop, as SX and as MX, and for the whole problem as SX, in both modes."""
    problem, oracle, entries = case.twin(ca), case.oracle, reference(case).sparsity_out(0).get_triplet()
    network = any(loop and loop.matrices for loop in (*problem.loops, problem.shared))

    def form(name: str, sweeps: Sequence[Sweep], limit: int = COMPILE_SECONDS) -> Form:
        return Form(name, *c_sources(oracle, sweeps), entries, limit)

    for mode in MODES:
        scalar = list(staged(problem, oracle, entries, ca.SX, mode))
        if not network or max(sweep.block.n_instructions() for sweep in scalar) <= NETWORK_OPERATIONS:
            yield form(f"SX stage, {mode}", scalar)
        if network:
            yield form(f"MX stage, {mode}", list(staged(problem, oracle, entries, ca.MX, mode)))
        if sum(sweep.block.n_instructions() * len(sweep.writes) for sweep in scalar) > EXPANDED_OPERATIONS:
            continue
        block = whole(problem, oracle, ca.SX, mode)
        if block.n_instructions() <= EXPANDED_OPERATIONS:
            reads = [(k, once((0, block.numel_in(k)))) for k in range(block.n_in())]
            yield form(f"SX expanded, {mode}", [Sweep(block, reads, once((0, block.nnz_out(0))))], EXPANDED_SECONDS)
