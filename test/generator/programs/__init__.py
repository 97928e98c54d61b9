"""Writes random, well-typed programs. Importing a module of rules adds them to the grammar."""

from . import arithmetic, functions, loops, maths, records, recurrences, statements, tensors, views
from .derivatives import derivative_case
from .language import language_case
from .nests import nest_case

__all__ = [
    "arithmetic",
    "derivative_case",
    "functions",
    "language_case",
    "loops",
    "maths",
    "nest_case",
    "records",
    "recurrences",
    "statements",
    "tensors",
    "views",
]
