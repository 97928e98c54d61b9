"""Random numbers, for constants and for the inputs of a program."""

import enum
import math
import random
import struct
from collections.abc import Sequence

from .types import INTEGER_RANGES, LARGEST_RUN_TIME_SIZE, Number, Type

# The two ways to pass the run-time size. An export with a size name may use the heap.
LENGTH = "length"
SIZE_NAME = "size"

ROUND_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, 1.5, -2.5, 3.0)
EDGE_FLOATS = (
    math.nan,
    math.inf,
    -math.inf,
    -0.0,
    1e-40,
    -1e-20,
    88.7,
    -104.0,
    1e6,
    2.0**24,
    2.0**63,
    -(2.0**63),
    3e38,
)
EDGE_DOUBLES = (5e-324, 2.3e-308, 709.7, -745.0, 2.0**52 + 0.5, 1e22, -1e300, 1.7e308)
EDGE_INTS = (2**63 - 1, -(2**63), 2**62, 2**53 + 1, 2**32, 2**31, -(2**31) - 1, 3037000500, 64, 255, -129, -1)


class Flavour(enum.IntEnum):
    ORDINARY = enum.auto()  # no two are equal, and none is at a kink
    ROUND = enum.auto()  # many ties and zeros
    EDGE = enum.auto()  # ordinary, but for a few that are extreme
    FLOAT_EDGE = enum.auto()  # the same for Floats alone, since an extreme Int soon overflows


INTS: dict[Flavour, Sequence[int]] = {
    Flavour.ORDINARY: range(-9, 30),
    Flavour.ROUND: range(-2, 4),
    Flavour.EDGE: EDGE_INTS,
}


def number(rng: random.Random, element: str, flavour: Flavour) -> Number:
    if element == "bool":
        return rng.random() < 0.5
    if element in INTEGER_RANGES:
        low, high = INTEGER_RANGES[element]
        return min(max(rng.choice(INTS[flavour]), low), high)
    if flavour == Flavour.ORDINARY:
        value = int(4e6 * rng.random() - 2e6) / 1e6
    elif flavour == Flavour.ROUND:
        value = rng.choice(ROUND_FLOATS)
    else:
        value = rng.choice(EDGE_FLOATS + EDGE_DOUBLES if element == "f64" else EDGE_FLOATS)
    return value if element == "f64" else float(struct.unpack("f", struct.pack("f", value))[0])


def elements(rng: random.Random, name: str, type_: Type, flavour: Flavour) -> tuple[Number, ...]:
    """What one call passes for the parameter of that name."""
    if name in (LENGTH, SIZE_NAME):
        return (rng.randint(0, 2) if flavour == Flavour.EDGE else rng.randint(3, LARGEST_RUN_TIME_SIZE),)
    if flavour == Flavour.FLOAT_EDGE:
        flavour = Flavour.EDGE if type_.is_float else Flavour.ORDINARY
    flavours = [flavour] * type_.count
    if flavour == Flavour.EDGE:
        flavours = rng.choices((flavour, Flavour.ORDINARY), (1, rng.choice((1, 9))), k=type_.count)
    return tuple(number(rng, type_.element, each) for each in flavours)
