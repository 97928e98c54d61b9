"""Writes random, well-typed programs. Importing a module of rules adds them to the grammar."""

from . import arithmetic, functions, loops, maths, records, recurrences, statements, tensors, views
from .derivatives import derivative_case
from .language import language_case

__all__ = [
    "arithmetic",
    "derivative_case",
    "functions",
    "language_case",
    "loops",
    "maths",
    "records",
    "recurrences",
    "statements",
    "tensors",
    "views",
]
