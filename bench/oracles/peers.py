"""What scalyc is measured against. To add a peer, write a function of a Case and list it in PEERS."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import casadi as ca
import numpy as np

from stages import Expr, Loop, Problem, Table, once, windows

C_FLAGS = ["-O3", "-march=native", "-fno-math-errno"]
COMPILERS = [name for name in ("gcc", "clang-22") if shutil.which(name)]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scalyc-oracles"

# Larger SX forms take minutes to compile and lose: the expanded problem to the loop, and a network's stage to MX.
EXPANDED_OPERATIONS, NETWORK_OPERATIONS = 60_000, 40_000
EXPANDED_SECONDS, STAGE_SECONDS = 60, 600  # of CPU time in the C compiler, after which a form is dropped
MODES = ("forward", "reverse")


class Failure(Exception):
    """A case that has no time to report."""


@dataclass(frozen=True)
class Case:
    name: str
    size: int
    oracle: str  # "jac" or "hess"
    problem: Problem

    @cached_property
    def reference(self) -> ca.Function:
        """The oracle of the whole problem, which CasADi interprets to give the expected pattern and values."""
        return whole(self, ca.MX, "forward")


@dataclass(frozen=True)
class Build:
    """Position-independent objects that define `oracle`, a pointer entry, and `const long oracle_work`."""

    form: str
    objects: Sequence[Path]
    seconds: float

    @property
    def bytes(self) -> int:
        return sum(path.stat().st_size for path in self.objects)


@cache
def identity(compiler: str) -> str:
    """The predefined macros, which name the compiler's version and the CPU's features."""
    return subprocess.check_output([compiler, *C_FLAGS, "-dM", "-E", "-x", "c", os.devnull], text=True)


def compile_cached(source: str, compiler: str, limit: int) -> tuple[Path, float] | None:
    """The object and the seconds that it took, or None if it takes over `limit` CPU seconds."""
    # With plain -fPIC, GCC would not inline CasADi's helper functions.
    command = [compiler, *C_FLAGS, "-fPIC", "-fno-semantic-interposition", "-w", "-c", "peer.c"]
    key = repr((source, command, sorted(identity(compiler).splitlines()), limit))
    entry = CACHE / hashlib.sha256(key.encode()).hexdigest()[:32]
    record, product = entry.with_suffix(".json"), entry.with_suffix(".o")
    if not record.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            Path(folder, "peer.c").write_text(source)
            start = time.monotonic()
            limited = ["sh", "-c", f'ulimit -c 0; ulimit -t {limit}; exec "$@"', "sh", *command]
            done = subprocess.run(limited, cwd=folder, capture_output=True, text=True)
            seconds = time.monotonic() - start
            if done.returncode == 0:
                Path(folder, "peer.o").replace(product)
            elif seconds < 0.9 * limit:
                raise Failure(f"{compiler} failed on a peer's source:\n{done.stderr}")
            Path(folder, "record").write_text(json.dumps({"seconds": seconds, "finished": done.returncode == 0}))
            Path(folder, "record").replace(record)
    outcome = json.loads(record.read_text())
    return (product, outcome["seconds"]) if outcome["finished"] else None


def compile_forms(forms: Sequence[tuple[str, Sequence[str], int]]) -> list[Build]:
    """Each (name, C sources, limit in seconds) under each compiler, without those that take too long."""

    def build(name: str, sources: Sequence[str], limit: int, compiler: str) -> Build | None:
        parts = [part for source in sources if (part := compile_cached(source, compiler, limit))]
        if len(parts) < len(sources):
            return None
        return Build(f"{name}, {compiler}", [path for path, _ in parts], sum(seconds for _, seconds in parts))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(build, *form, compiler) for form in forms for compiler in COMPILERS]
    return [result for job in jobs if (result := job.result())]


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


def whole(case: Case, kind: Any, mode: str) -> ca.Function:
    """The oracle as one Function, differentiated after all the stages are joined."""
    z, p = kind.sym("z", len(case.problem.z)), kind.sym("p", len(case.problem.p))

    def run(loop: Loop, shared: Expr) -> list[Expr]:
        formal = symbols(loop, kind)
        actual = [ca.reshape(x[at.ravel().tolist()], *at.T.shape) for x, at in ((z, loop.z), (p, loop.p))]
        for which in loop.uses:
            formal.append(type(formal[0]).sym("y", shared.size1()))
            actual.append(shared[:, which.tolist()])
        return list(ca.Function("body", formal, evaluate(loop, formal)).map(len(loop.z)).call(actual))

    shared = run(case.problem.shared, kind())[0] if case.problem.shared else kind()
    costs, rows = zip(*(run(loop, shared) for loop in case.problem.loops), strict=True)
    g = ca.vertcat(*map(ca.vec, rows))
    lam = kind.sym("lam", g.numel())
    result = derivative(case.oracle, mode, ca.sum2(ca.horzcat(*costs)), g, z, lam)
    return ca.Function("block", [z, p, lam][: 2 + (case.oracle == "hess")], [result], {"cse": True})


Z, P, LAM, WORK = range(4)  # the arrays that a block reads


@dataclass(frozen=True)
class Sweep:
    """Calls `block` once for each row of the tables, and stores its nonzeros in the result or the workspace."""

    block: ca.Function
    reads: Sequence[tuple[int, Table]]
    writes: Table
    to_work: bool = False


def expansion(case: Case, loop: Loop, kind: Any) -> tuple[Sweep, ca.Function]:
    """A sweep that stores the shared loop's Taylor coefficients, and the polynomial in (coefficients, offset).

    The loops that use a shared value differentiate the polynomial, so its body runs once however often it is used.
    """
    v, q = symbols(loop, kind)
    n, y = v.numel(), loop.body(v, q)
    slopes = [ca.jtimes(y, v, ca.DM.eye(n)[:, i]) for i in range(n)]
    pairs = [(i, j) for i in range(n) for j in range(i + 1) if case.oracle == "hess"]
    terms = ca.densify(ca.vertcat(y, *slopes, *(ca.jtimes(slopes[i], v, ca.DM.eye(n)[:, j]) for i, j in pairs)))
    coefficients, d = ca.SX.sym("c", terms.numel()), ca.SX.sym("d", n)
    monomials = ca.vertcat(1, d, *(d[i] * d[j] / (1 + (i == j)) for i, j in pairs))
    polynomial = ca.Function("taylor", [coefficients, d], [ca.reshape(coefficients, y.numel(), -1) @ monomials])
    block = ca.Function("block", [v, q], [terms], {"cse": True})
    writes = windows(len(loop.z), (0, terms.numel(), terms.numel()))
    return Sweep(block, [(Z, loop.z), (P, loop.p)], writes, to_work=True), polynomial


def staged(case: Case, kind: Any, mode: str) -> Iterator[Sweep]:
    """The derivative block of one iteration of each loop, with the places of its nonzeros in the whole matrix."""
    slot = {entry: k for k, entry in enumerate(zip(*case.reference.sparsity_out(0).get_triplet(), strict=True))}
    if case.problem.shared:
        shared, polynomial = expansion(case, case.problem.shared, kind)
        yield shared
    first_row = 0
    for loop in case.problem.loops:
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
        first_row += rows.size
        result = derivative(case.oracle, mode, cost, g, ca.vertcat(v, *offsets), lam)
        for offset in offsets:
            result = ca.substitute(result, offset, ca.DM.zeros(offset.shape))
        if result.nnz() == 0:
            continue
        i, j = result.sparsity().get_triplet()
        if case.oracle == "jac":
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


def c_sources(case: Case, sweeps: Sequence[Sweep]) -> list[str]:
    """One file for each block, the same at every horizon, and one for the entry and its index tables."""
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
        f"const long oracle_work = {stored + max(sweep.block.sz_w() for sweep in sweeps)};",
        "int oracle(const double** arg, double** res, int* iw, double* w, int mem) {",
        f"const double* from[] = {{arg[0], arg[1], {'arg[2]' if case.oracle == 'hess' else 0}, w}};",
        f"__builtin_memset(res[0], 0, {len(writers)} * sizeof(double));" if writers.max() > 1 else "",
        *calls,
        "return 0; }",
    ]
    return [*files, "\n".join(entry)]


def casadi(case: Case) -> list[Build]:
    """CasADi's code for one stage in a C loop, as SX and as MX, and for the whole problem as SX, in both modes."""
    network = any(loop and loop.matrices for loop in (*case.problem.loops, case.problem.shared))
    forms = []
    for mode in MODES:
        scalar = list(staged(case, ca.SX, mode))
        if not network or max(sweep.block.n_instructions() for sweep in scalar) <= NETWORK_OPERATIONS:
            forms.append((f"SX stage, {mode}", c_sources(case, scalar), STAGE_SECONDS))
        if network:
            forms.append((f"MX stage, {mode}", c_sources(case, list(staged(case, ca.MX, mode))), STAGE_SECONDS))
        if sum(sweep.block.n_instructions() * len(sweep.writes) for sweep in scalar) > EXPANDED_OPERATIONS:
            continue
        block = whole(case, ca.SX, mode)
        if block.n_instructions() <= EXPANDED_OPERATIONS:
            reads = [(k, once((0, block.numel_in(k)))) for k in range(block.n_in())]
            sweep = Sweep(block, reads, once((0, block.nnz_out(0))))
            forms.append((f"SX expanded, {mode}", c_sources(case, [sweep]), EXPANDED_SECONDS))
    return compile_forms(forms)


PEERS: dict[str, Callable[[Case], list[Build]]] = {"CasADi": casadi}
