"""A generated program: a tree of text templates, typed so that the shrinker can swap a part for a smaller one."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .types import AnyType, Number, Type
from .values import SIZE_NAME


@dataclass(frozen=True)
class Node:
    """An expression, a statement or a block. Whatever keeps it safe, such as `% 5` on an index, is in its form."""

    form: str  # with {0}, {1}, ... for its parts
    parts: tuple["Node", ...] = ()
    type: AnyType | None = None  # set where any other expression of the type may stand
    declares: tuple[str, ...] = ()
    is_block: bool = False
    is_temporary: bool = False  # a tensor that means the same if it is copied first

    def text(self, copies_temporaries: bool = False) -> str:
        parts = [part.text(copies_temporaries) for part in self.parts]
        if self.is_block:
            return textwrap.indent("\n".join(parts) or "pass", self.form)
        text = self.form.format(*parts)
        return f"copy({text})" if copies_temporaries and self.is_temporary else text

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def node(form: str, *parts: Node, declares: Iterable[str] = ()) -> Node:
    return Node(form, parts, declares=tuple(declares))


def computed(type_: AnyType, form: str, *parts: Node) -> Node:
    """An expression that shares no elements with anything."""
    return Node(form, parts, type_, is_temporary=isinstance(type_, Type) and bool(type_.shape))


def shared(type_: AnyType, form: str, *parts: Node) -> Node:
    """An expression that may be a view."""
    return Node(form, parts, type_)


def block(statements: Iterable[Node], indent: str = "    ") -> Node:
    return Node(indent, tuple(statements), is_block=True)


def joined(parts: Sequence[Node], labels: Iterable[str] | None = None) -> Node:
    """A list with commas, such as a call's arguments."""
    prefixes = [f"{label}=" for label in labels] if labels else [""] * len(parts)
    return node(", ".join(f"{prefix}{{{i}}}" for i, prefix in enumerate(prefixes)), *parts)


@dataclass(frozen=True)
class Input:
    name: str
    type: Type
    calls: tuple[tuple[Number, ...], ...]  # its elements in each call


@dataclass(frozen=True)
class Result:
    text: str
    type: Type


@dataclass(frozen=True)
class Entry:
    """A function that the harness calls, as an export or from a test block."""

    name: str
    inputs: tuple[Input, ...]
    body: Node
    results: tuple[Result, ...]
    is_compiled: bool = True  # or else only interpreted

    @property
    def call_count(self) -> int:
        return len(self.inputs[0].calls) if self.inputs else 1

    @property
    def has_size_name(self) -> bool:
        """If so, its first input is that size."""
        return any(each.name == SIZE_NAME for each in self.inputs)


Results = Sequence[Sequence[str]]  # the numbers that each call gave, as text


@dataclass(frozen=True)
class Case:
    """One random program. Its top-level names hold its seed, so that many can share a file."""

    seed: int
    definitions: Node
    entries: tuple[Entry, ...]
    possible_errors: frozenset[str]
    # Says what is wrong with the results of the entries, by name, beyond their being the same in every build.
    judge: Callable[[Mapping[str, Results]], str | None] | None = None
