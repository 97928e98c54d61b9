"""The types of the model language, as the generator tracks them, and how their constants are spelled."""

import math
from dataclasses import dataclass, replace

Number = int | float
Size = int | str
Shape = tuple[Size, ...]
Unit = tuple[int, int]  # the exponents of metres and of seconds

PLAIN: Unit = (0, 0)
RUN_TIME_SIZE = "n"
LARGEST_RUN_TIME_SIZE = 20

FLOATS = ("f64", "f32")
INTEGER_RANGES = {
    "i64": (-(2**63), 2**63 - 1),
    "i32": (-(2**31), 2**31 - 1),
    "i16": (-(2**15), 2**15 - 1),
    "i8": (-128, 127),
    "uint32": (0, 2**32 - 1),
    "uint16": (0, 2**16 - 1),
    "uint8": (0, 255),
}
NARROW = tuple(element for element in INTEGER_RANGES if element != "i64")


@dataclass(frozen=True)
class Type:
    """A tensor, or a scalar if the shape is empty."""

    element: str
    shape: Shape = ()
    unit: Unit = PLAIN

    @property
    def is_float(self) -> bool:
        return self.element in FLOATS

    @property
    def is_arithmetic(self) -> bool:
        """Whether an operator can give it: none gives narrow elements."""
        return self.is_float or self.element == "i64"

    @property
    def is_fixed(self) -> bool:
        return RUN_TIME_SIZE not in self.shape

    @property
    def count(self) -> int:
        """The most elements that it can have."""
        return math.prod(self.sizes)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The largest shape that it can have."""
        return tuple(map(largest, self.shape))

    def shaped(self, *shape: Size) -> "Type":
        return Type("i64" if not shape and self.element in NARROW else self.element, shape, self.unit)

    def with_size(self, size: Size) -> "Type":
        return replace(self, shape=tuple(size if each == RUN_TIME_SIZE else each for each in self.shape))

    def of(self, element: str) -> "Type":
        return Type(element, self.shape, self.unit if element in FLOATS else PLAIN)

    def measured(self, unit: Unit) -> "Type":
        return Type(self.element, self.shape, unit)

    def __str__(self) -> str:
        unit = [unit_text(self.unit)] if self.unit != PLAIN else []
        if self.shape:
            return f"Tensor[{', '.join([*map(str, self.shape), *unit, self.element])}]"
        if unit:
            return f"{unit[0]}[{self.element}]"
        return {"i64": "Int", "bool": "Bool"}.get(self.element, self.element)


@dataclass(frozen=True)
class Group:
    """A record, which may be of a named struct, or a tuple."""

    fields: tuple[Type, ...]
    is_tuple: bool = False
    struct: str = ""

    @property
    def count(self) -> int:
        return sum(field.count for field in self.fields)

    @property
    def is_fixed(self) -> bool:
        return all(field.is_fixed for field in self.fields)

    @property
    def labels(self) -> str:
        return "abcd"[: len(self.fields)]

    @property
    def is_vector(self) -> bool:
        """Whether it adds, scales and flattens."""
        return not self.is_tuple and all(field.element == "f64" for field in self.fields)


AnyType = Type | Group

BOOL = Type("bool")
INT = Type("i64")
F64 = Type("f64")


def largest(size: Size) -> int:
    return size if isinstance(size, int) else LARGEST_RUN_TIME_SIZE


def quotient(a: Unit, b: Unit) -> Unit:
    return (a[0] - b[0], a[1] - b[1])


def power(unit: Unit, exponent: int) -> Unit:
    return (unit[0] * exponent, unit[1] * exponent)


def unit_text(unit: Unit) -> str:
    return "[" + " ".join(name if n == 1 else f"{name}^{n}" for name, n in zip("ms", unit, strict=True) if n) + "]"


def with_unit(text: str, unit: Unit) -> str:
    return text if unit == PLAIN else f"({text} * 1{unit_text(unit)})"


def without_unit(text: str, unit: Unit) -> str:
    return text if unit == PLAIN else f"({text}).value"


def shape_text(shape: Shape) -> str:
    return str(shape[0]) if len(shape) == 1 else f"({', '.join(map(str, shape))})"


def number_text(value: Number) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value + 1} - 1" if isinstance(value, int) and value == INTEGER_RANGES["i64"][0] else repr(value)


def constant_text(type_: Type, value: Number) -> str:
    """A constant of exactly that type, which any operator may follow."""
    text = number_text(value)
    if type_.shape:
        text = f"full({shape_text(type_.shape)}, {text}, dtype={type_.element})"
    elif type_.element == "f32":
        text = f"f32({text})"
    elif text.startswith("-"):
        text = f"({text})"
    return with_unit(text, type_.unit)
