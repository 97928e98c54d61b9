"""Makes a failing case as small as it can be while it fails in the same way."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from programs.tree import Case, Entry, Node
from programs.types import Type, constant_text
from programs.values import SIZE_NAME

from .builds import INTERPRETER
from .compare import Comparer, Failure
from .sources import source

T = TypeVar("T")


def without(items: tuple[T, ...], position: int) -> tuple[T, ...]:
    return items[:position] + items[position + 1 :]


def replaced(items: tuple[T, ...], position: int, *new: T) -> tuple[T, ...]:
    return (*items[:position], *new, *items[position + 1 :])


def fewer_statements(node: Node) -> Iterator[Node]:
    """Each way to drop one statement, or to put its body in its place. The last come first: nothing depends on them."""
    for position, part in reversed(list(enumerate(node.parts))):
        if node.is_block:
            yield replace(node, parts=without(node.parts, position))
            for body in (inner for inner in part.parts if inner.is_block and not part.is_block):
                yield replace(node, parts=replaced(node.parts, position, *body.parts))
        for smaller in fewer_statements(part):
            yield replace(node, parts=replaced(node.parts, position, smaller))


def simpler_expressions(node: Node) -> Iterator[Node]:
    """Each way to replace one expression by a constant or by a part of it, the outermost first."""
    if isinstance(node.type, Type) and node.type.is_fixed and node.parts:
        one = True if node.type.element == "bool" else 1.5 if node.type.is_float else 1
        yield Node(constant_text(node.type, one), type=node.type)
    if node.type:
        yield from (inner for part in node.parts for inner in part.walk() if inner.type == node.type)
    for position, part in enumerate(node.parts):
        for simpler in simpler_expressions(part):
            yield replace(node, parts=replaced(node.parts, position, simpler))


def narrower_entries(entry: Entry) -> Iterator[Entry]:
    if len(entry.results) > 1:
        yield from (replace(entry, results=(result,)) for result in entry.results)
    for call in range(entry.call_count if entry.call_count > 1 else 0):
        yield replace(entry, inputs=tuple(replace(each, calls=each.calls[call : call + 1]) for each in entry.inputs))


def candidates(case: Case) -> Iterator[Case]:
    """Smaller cases, the boldest first."""

    def with_entry(position: int, entry: Entry) -> Case:
        return replace(case, entries=replaced(case.entries, position, entry))

    if len(case.entries) > 1:
        yield from (replace(case, entries=without(case.entries, i)) for i in reversed(range(len(case.entries))))
    if not case.judge:  # which relies on the calls and results that it was made for
        yield from (with_entry(i, narrow) for i, entry in enumerate(case.entries) for narrow in narrower_entries(entry))
    for edits in (fewer_statements, simpler_expressions):
        for position, entry in enumerate(case.entries):
            yield from (with_entry(position, replace(entry, body=body)) for body in edits(entry.body))
        yield from (replace(case, definitions=definitions) for definitions in edits(case.definitions))


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def declared(case: Case) -> set[str]:
    roots = [case.definitions, *(entry.body for entry in case.entries)]
    return {name for root in roots for node in root.walk() for name in node.declares}


def without_unused_inputs(case: Case) -> Case:
    def trim(entry: Entry) -> Entry:
        used = words(" ".join([entry.body.text(), *(result.text for result in entry.results)]))
        return replace(entry, inputs=tuple(each for each in entry.inputs if each.name in used | {SIZE_NAME}))

    return replace(case, entries=tuple(map(trim, case.entries)))


def shrink(comparer: Comparer, failure: Failure, most_runs: int) -> Failure:
    names = declared(failure.case)
    builds = [] if failure.build == INTERPRETER else [failure.build]
    tried: set[str] = set()
    # After a success it goes on from the same place in the list, and it ends with a round that gains nothing.
    start, has_gained = 0, False
    while len(tried) < most_runs:
        for position, candidate in enumerate(candidates(failure.case)):
            if position < start or len(tried) >= most_runs:
                continue
            candidate = without_unused_inputs(candidate)
            text = source([candidate], as_library=False)
            if text in tried or (names - declared(candidate)) & words(text):
                continue
            tried.add(text)
            if same := next((f for f in comparer.failures([candidate], builds) if f.gist == failure.gist), None):
                failure, start, has_gained = same, position, True
                break
        else:
            if not has_gained:
                break
            start, has_gained = 0, False
    return failure
