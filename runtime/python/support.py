"""Converts what Python passes to an export and what it gets back, wherever bridge.c cannot take it as it is.

A library holds this text, followed by a description of its exports.
"""

from __future__ import annotations

import importlib
import itertools
import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Shape = tuple[int, ...]

CONVERTIBLE_KINDS = {"f": "fiub", "i": "iub", "u": "iub", "b": "b"}

# By the low byte of a status. Any other is a ValueError.
EXCEPTIONS = {
    16: IndexError,
    17: OverflowError,
    18: ZeroDivisionError,
    21: AssertionError,
    22: MemoryError,
    26: RecursionError,
}


class Record(Array):  # type: ignore[misc]  # the linter lacks NumPy
    """The numbers of a record of Floats, in a vector that also gives each field by its name."""

    _layout: np.dtype[Any]  # each record has a class of its own, which sets this

    def __getitem__(self, key: Any) -> Any:
        numbers = np.asarray(self)
        if not isinstance(key, str):
            return numbers[key]
        if numbers.ndim != 1 or numbers.nbytes != self._layout.itemsize or numbers.dtype.kind != "f":
            raise ValueError("this array no longer holds just a record's numbers")
        return as_struct(np.ascontiguousarray(numbers), self._layout)[key]

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.array, (np.asarray(self),)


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
    kind = given.dtype.kind
    if kind == "O" and all(isinstance(item, (int, float)) for item in given.flat):
        if dtype.kind != "f":
            raise OverflowError(f"{role} does not fit in {dtype}")
    elif kind not in CONVERTIBLE_KINDS[dtype.kind] and given.size:
        raise TypeError(f"{role} must hold {dtype}, not {given.dtype if kind != 'O' else type(value)}")
    converted = given.astype(dtype, copy=False)
    if dtype.kind in "iu" and not np.array_equal(converted, given):
        raise OverflowError(f"{role} does not fit in {dtype}")
    return converted


def is_flat(value: Any) -> bool:
    """Whether a record is given as a vector, and not by its fields."""
    return isinstance(value, (list, tuple, np.ndarray)) and not hasattr(value, "_fields")


def is_view_of(buffer: Array, value: Any) -> bool:
    if isinstance(value, np.void):
        value = np.frombuffer(value.data, np.uint8)
    return isinstance(value, np.ndarray) and (np.may_share_memory(buffer, value) or value.size == 0)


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

    def numbers(self, value: Any, role: str) -> Array:
        if self.layout is not None and isinstance(value, np.void) and value.dtype == self.layout:
            return np.frombuffer(value.data, self.dtype)
        if self.layout is not None and (self.is_struct() or not is_flat(value)):
            struct = np.zeros(1, self.layout)
            fill(struct.reshape(()), value, role)
            return struct.view(self.dtype)
        if self.pattern and hasattr(value, "tocsr"):
            value = self.pattern.values(value, role)
        numbers = to_numbers(value, self.dtype, role)
        if numbers.ndim != self.rank:
            raise ValueError(f"{role} must have {self.rank} axes, not shape {numbers.shape}")
        return numbers

    def maker(self) -> Any:
        """What makes an output's array, given its shape and dtype."""
        if self.layout is None or self.is_struct():
            return np.empty
        # A field hides an array's attribute of the same name, such as `mean`.
        fields = {name: property(operator.itemgetter(name)) for name in self.layout.names or () if name[0] != "_"}
        return type("Record", (Record,), fields | {"_layout": self.layout})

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
        numbers = port.reorder(port.numbers(value, role))
        if numbers.flags.c_contiguous and numbers.flags.aligned and not port.is_written:
            return numbers
        buffer = np.require(numbers, requirements="CA")
        if port.is_written and not (buffer.flags.writeable and is_view_of(buffer, value)):
            order = "column-major" if port.column_major else "contiguous"
            wanted = "record, as an export gives it" if port.is_struct() else f"{order} array of {port.dtype}"
            raise TypeError(f"{role} is written to, so it must be a writable {wanted}")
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
        return port.reorder(buffer)[()] if port.layout is None else as_struct(buffer, port.layout)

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
    calls = []
    for index, export in enumerate(EXPORTS):
        makers = itertools.chain(*((port.maker(), port.dtype) for port in export.ports))
        calls.append(bind((index, export, *makers)))
    return calls
