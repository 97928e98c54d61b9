"""The peers' builds and the expected values. Both are made once, and again only when what they come from changes."""

import ast
import inspect
import json
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import casadi
import numpy as np
from numpy.typing import NDArray

import casadi_peer
import scaly_peer
import stages
from builds import Build, Entries, Form, cache_entry, compile_form, write_json
from stages import Case

# To add a peer, list it under its package's name.
PEERS: dict[str, Callable[[Case], Iterable[Form]]] = {"Scaly": scaly_peer.forms, "CasADi": casadi_peer.forms}
POINTS = 16


def remembered(package: str, generator: Callable[..., Any], case: Case, make: Callable[[], Any]) -> Any:
    """What `make` gives, kept until the package's version or the code of the twin or the generator changes."""
    parts: list[Any] = [case.family.twin, stages, inspect.getmodule(generator), make]
    code = [ast.dump(ast.parse(textwrap.dedent(inspect.getsource(part)))) for part in parts]
    record = cache_entry(".json", code, version(package), case.size, case.oracle)
    if not record.exists():
        write_json(record, make())
    return json.loads(record.read_text())


def builds_of(peer: str, case: Case, cpu: str) -> list[Build]:
    def generate() -> list[dict[str, Any]]:
        return [asdict(form) for form in PEERS[peer](case)]

    forms = remembered(peer, PEERS[peer], case, generate)
    return [build for form in forms for build in compile_form(Form(**form), cpu)]


@dataclass(frozen=True)
class Expected:
    sizes: list[int]  # of z, p and lam
    points: NDArray[np.float64]  # each row is [z, p, lam]
    entries: Entries
    values: NDArray[np.float64]  # a row for each point


def expected_of(case: Case) -> Expected:
    def evaluate() -> list[Any]:
        problem, reference = case.twin(casadi), casadi_peer.reference(case)
        sizes = [len(problem.z), len(problem.p), reference.numel_in(2) if case.oracle == "hess" else 0]
        low, high = np.array([*problem.z, *problem.p, *[(-1, 1)] * sizes[2]]).T
        # Rounded, so that a contestant in f32 gets the same points.
        points = np.random.default_rng(0).uniform(low, high, (POINTS, len(low))).astype(np.float32).astype(float)
        values = [reference(*np.split(point, np.cumsum(sizes))[: reference.n_in()]).nonzeros() for point in points]
        return [sizes, points.tolist(), reference.sparsity_out(0).get_triplet(), values]

    sizes, points, entries, values = remembered("casadi", casadi_peer.reference, case, evaluate)
    return Expected(sizes, np.array(points), entries, np.array(values))
