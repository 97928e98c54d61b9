"""Converts what Python passes to an export and what it gets back, wherever bridge.c cannot take it as it is.

A library holds this text, followed by a description of its exports.
"""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn

import numpy as np

Array = np.ndarray[Any, Any]
Shape = tuple[int, ...]

# By the low byte of a status. Any other is a ValueError.
EXCEPTIONS = {
    16: IndexError,
    17: OverflowError,
    18: ZeroDivisionError,
    21: AssertionError,
    22: MemoryError,
    26: RecursionError,
}


class Record(Array):
    """The numbers of a record of Floats, in a vector that also gives each field by its name."""

    layout: np.dtype[Any] | None = None  # arithmetic on one gives a vector with no fields

    def __getitem__(self, key: Any) -> Any:
        numbers = np.asarray(self)
        return as_struct(numbers, self.layout)[key] if isinstance(key, str) and self.layout else numbers[key]

    def __getattr__(self, name: str) -> Any:
        if name not in (self.layout and self.layout.names or ()):
            raise AttributeError(f"the record has no field {name!r}")
        return self[name]


class Field(NamedTuple):
    path: list[str]
    element: str
    shape: list[int]
    offset: int


def layout_of(fields: list[Field], size: int | None = None, depth: int = 0) -> np.dtype[Any]:
    """The structured type of fields whose paths agree up to `depth`."""
    layout: dict[str, Any] = {"names": [], "formats": [], "offsets": []} | ({"itemsize": size} if size else {})
    for name, group in itertools.groupby(fields, lambda field: field.path[depth]):
        first, *others = group
        is_leaf = len(first.path) == depth + 1
        inner = (first.element, tuple(first.shape)) if is_leaf else layout_of([first, *others], depth=depth + 1)
        layout["names"].append(name)
        layout["formats"].append(inner)
        layout["offsets"].append(first.offset - fields[0].offset)
    return np.dtype(layout)


def as_struct(data: Array, layout: np.dtype[Any]) -> Any:
    return np.recarray((1,), layout, buf=data.data)[0]


def to_numbers(value: Any, dtype: np.dtype[Any], role: str) -> Array:
    """It turns no float into an integer, and no number into a bool."""
    try:
        given = np.asarray(value)
    except ValueError as problem:
        raise ValueError(f"{role} is not a tensor: {problem}") from None
    is_huge = given.dtype.kind == "O" and all(isinstance(item, (int, float)) for item in given.flat)
    if is_huge and dtype.kind != "f":
        raise OverflowError(f"{role} does not fit in {dtype}")
    if given.size and not is_huge and given.dtype.kind not in {"f": "fiub", "b": "b"}.get(dtype.kind, "iub"):
        raise TypeError(f"{role} must hold {dtype}, not {given.dtype if given.dtype.kind != 'O' else type(value)}")
    converted = given.astype(dtype, copy=False)
    if dtype.kind in "iu" and not np.array_equal(converted, given):
        raise OverflowError(f"{role} does not fit in {dtype}")
    return converted


def fill(target: Array, value: Any, role: str) -> None:
    """Sets a struct, or one of its fields, from a mapping or from anything with attributes of those names."""
    names = target.dtype.names
    if names is None:
        numbers = to_numbers(value, target.dtype, role)
        if numbers.shape != target.shape:
            raise ValueError(f"{role} must have shape {target.shape}, not {numbers.shape}")
        target[...] = numbers
        return
    if isinstance(value, Mapping) and (unknown := [key for key in value if key not in names]):
        raise TypeError(f"{role} has no field {unknown[0]!r}")
    for name in names:
        try:
            field = value[name] if isinstance(value, (Mapping, np.void, Record)) else getattr(value, name)
        except (KeyError, AttributeError, IndexError, ValueError):
            raise TypeError(f"{role} must be a record with the field {name!r}") from None
        fill(target[name], field, f"{role}.{name}")


class Pattern(NamedTuple):
    layout: str
    shape: Shape
    rows: Array
    columns: Array

    def matrix(self, values: Array) -> Any:
        if values.ndim > 1:
            return [self.matrix(member) for member in values]
        sparse = importlib.import_module("scipy.sparse")
        if self.layout == "coo":
            return sparse.coo_array((values, (self.rows.copy(), self.columns.copy())), self.shape)
        outer, inner, axis = (self.columns, self.rows, 1) if self.layout == "csc" else (self.rows, self.columns, 0)
        starts = np.searchsorted(outer, np.arange(self.shape[axis] + 1)).astype(np.int32)
        return getattr(sparse, f"{self.layout}_array")((values, inner.copy(), starts), self.shape)

    def values(self, matrix: Any, role: str) -> Array:
        if matrix.shape != self.shape:
            raise ValueError(f"{role} must have shape {self.shape}, not {matrix.shape}")
        by_row = matrix.tocsr(copy=True)
        by_row.sum_duplicates()
        values = np.asarray(by_row[self.rows, self.columns]).ravel() if self.rows.size else np.empty(0)
        if np.count_nonzero(values) != by_row.count_nonzero():
            raise ValueError(f"{role} has a nonzero outside its pattern")
        return values


class Port(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    rank: int
    is_written: bool = False
    column_major: bool = False
    layout: np.dtype[Any] | None = None  # of a record
    pattern: Pattern | None = None

    def reorder(self, array: Array) -> Array:
        """Between the caller's indexing and the buffer's."""
        return array.swapaxes(-1, -2) if self.column_major else array

    def is_struct(self) -> bool:
        return self.layout is not None and self.dtype == np.uint8


class Export(NamedTuple):
    name: str
    ports: list[Port]
    errors: dict[int, str]  # by status

    def role(self, position: int) -> str:
        return f"{self.name}: {self.ports[position].name}"

    def convert(self, position: int, value: Any) -> Array:
        port, role = self.ports[position], self.role(position)
        is_flat = isinstance(value, (list, tuple, np.ndarray)) and not hasattr(value, "_fields")
        if port.layout is not None and (port.is_struct() or not is_flat):
            struct = np.zeros(1, port.layout)
            if port.is_written and isinstance(value, np.void) and value.dtype == port.layout:
                return np.frombuffer(value.data, port.dtype)
            fill(struct.reshape(()), value, role)
            numbers = struct.view(port.dtype)
        else:
            is_matrix = port.pattern and hasattr(value, "tocsr")
            numbers = to_numbers(port.pattern.values(value, role) if port.pattern and is_matrix else value, port.dtype, role)
        if numbers.ndim != port.rank:
            raise ValueError(f"{role} must have {port.rank} axes, not shape {numbers.shape}")
        buffer = np.require(port.reorder(numbers), requirements="CA")
        is_own = isinstance(value, np.ndarray) and (np.may_share_memory(buffer, value) or value.size == 0)
        if port.is_written and not (is_own and buffer.flags.writeable):
            order = "column-major" if port.column_major else "contiguous"
            raise TypeError(f"{role} is written to, so it must be a writable, {order} array of {port.dtype}")
        return buffer

    def refuse_shape(self, position: int, buffer: Any, wanted: Shape) -> NoReturn:
        port = self.ports[position]
        wanted = (*wanted[:-2], wanted[-1], wanted[-2]) if port.column_major else wanted
        given = port.reorder(np.asarray(buffer)).shape
        raise ValueError(f"{self.role(position)} must have shape {wanted}, not {given}")

    def present(self, position: int, buffer: Array) -> Any:
        port = self.ports[position]
        if port.pattern:
            return port.pattern.matrix(buffer)
        if port.layout is None:
            return port.reorder(buffer)[()]
        if port.is_struct():
            return as_struct(buffer, port.layout)
        record = buffer.view(Record)
        record.layout = port.layout
        return record

    def raise_status(self, status: int) -> NoReturn:
        raise EXCEPTIONS.get(status & 0xFF, ValueError)(f"{self.name}: {self.errors[status]}")


BUILD = ""
EXPORTS: list[Export] = []


def bind_exports(build: str, bind: Callable[[tuple[Any, ...]], Any]) -> list[Any]:
    if build != BUILD:
        raise ImportError(
            "the module and its library come from different builds. A library stays loaded once it has been imported, "
            "so restart Python after a rebuild"
        )
    return [bind((i, export, np.empty, *(port.dtype for port in export.ports))) for i, export in enumerate(EXPORTS)]
