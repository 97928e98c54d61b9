"""The terms in which a problems.py states twins of the models beside it, once for all peers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Expr = Any  # a peer's symbolic vector
Maths = Any  # the casadi module, or another peer's operations under the same names
Table: TypeAlias = NDArray[np.int64]  # indices, one row for each iteration of a loop
Range = tuple[float, float]


@dataclass(frozen=True)
class Loop:
    """Iteration k gives cost, rows of g = body(z[self.z[k]], p[self.p[k]], *(shared[u[k]] for u in uses)).

    One iteration reaches each element of z at most once, be it directly or through `uses`.
    """

    body: Callable[..., Any]
    z: Table
    p: Table
    uses: Sequence[Table] = ()
    matrices: bool = False  # the body holds matrix products, so MX may beat SX
    adds_to: Table | None = None  # earlier rows of g, to which the body's rows are added instead of being appended


@dataclass(frozen=True)
class Problem:
    """The cost is the sum over `loops`, and g is their rows in order. Points are drawn from `z` and `p`."""

    loops: Sequence[Loop]
    z: Sequence[Range]
    p: Sequence[Range]
    shared: Loop | None = None  # its body gives a vector, dense in its variables, that iterations of `loops` read


@dataclass(frozen=True)
class Family:
    """A model: the top-level `let` that sizes it, the sizes to measure, and its twin at a size."""

    constant: str
    sizes: Sequence[int]
    twin: Callable[[Maths, int], Problem]
    group: str = "control"  # each group has its own means


@dataclass(frozen=True)
class Case:
    name: str
    family: Family
    size: int
    oracle: str  # "jac" or "hess"

    def twin(self, maths: Maths) -> Problem:
        return self.family.twin(maths, self.size)


def windows(count: int, *spans: tuple[int, int, int]) -> Table:
    """Row k joins, for each (start, stride, length), the `length` indices from start + k * stride."""
    k = np.arange(count)[:, None]
    return np.hstack([start + stride * k + np.arange(length) for start, stride, length in spans])


def once(*spans: tuple[int, int]) -> Table:
    """The table of a loop with one iteration, from (start, length) spans."""
    return windows(1, *((start, 0, length) for start, length in spans))


def near(*values: float) -> list[Range]:
    """Ranges of 5% on either side of nominal values."""
    return [(v - 0.05 * abs(v), v + 0.05 * abs(v)) for v in values]


def within(*limits: float) -> list[Range]:
    return [(-limit, limit) for limit in limits]


def starts_at(x: Expr, start: Expr) -> tuple[Expr, Expr]:
    return 0, x - start


def rk4(slope: Callable[[Expr], Expr], x: Expr, dt: Expr) -> Expr:
    k1 = slope(x)
    k2 = slope(x + dt / 2 * k1)
    k3 = slope(x + dt / 2 * k2)
    k4 = slope(x + dt * k3)
    return x + dt / 6 * (k1 + 2 * (k2 + k3) + k4)


def weights(rows: int, cols: int, seed: float) -> NDArray[np.float64]:
    """Stands in for a trained layer: dense, irregular, and scaled so that units do not saturate."""
    i, j = np.indices((rows, cols))
    return np.sin(seed + 0.7 * i + 1.3 * j + 0.37 * i * j) / np.sqrt(cols)


def biases(rows: int, seed: float) -> NDArray[np.float64]:
    return 0.1 * np.cos(seed + 0.9 * np.arange(rows))
