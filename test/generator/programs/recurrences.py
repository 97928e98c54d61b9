"""Loops whose iterations feed one another, which is what tapes and sparsity patterns find hard."""

from collections.abc import Callable

from .loops import can_loop, loop_body
from .statements import declare_state
from .tree import Node, block, computed, node
from .types import Type
from .writer import Counter, Numeric, Variable, Writer, statement

# Writes the statements at the heart of a loop over the vector, given the counter's name.
Heart = Callable[[Writer, Numeric, str], list[Node]]


def mixed(w: Writer, vector: Numeric, *terms: str) -> Node:
    """A bounded value that is not linear in the two terms, and holds a random one."""
    scalar = vector.type.shaped()
    form = w.pick(("(A * B + {0})", "(A * {0} - B)", "(sin(A) * B + {0})", "(max(A, {0}) * B)", "(A + B * {0})"))
    return w.settled(computed(scalar, form.replace("A", terms[0]).replace("B", terms[1]), w.simple(scalar, 1)))


def store(w: Writer, vector: Numeric, place: str, *terms: str) -> Node:
    return node(f"{vector.text}[{place}] {w.pick(('=', '=', '+=', '-='))} {{0}}", mixed(w, vector, *terms))


def scan(w: Writer, vector: Numeric, counter: str) -> list[Node]:
    neighbour = w.pick((f"{counter} - 1", f"{counter} - 2", f"-1 - {counter}", f"{counter} // 2", "0"))
    return [store(w, vector, counter, f"{vector.text}[{neighbour}]", f"{vector.text}[{counter}]")]


def carry(w: Writer, vector: Numeric, counter: str) -> list[Node]:
    states = [v for v in w.numerics() if v.is_assignable and v.type == vector.type.shaped()]
    if not states:
        return scan(w, vector, counter)
    terms = (w.pick(states).text, f"{vector.text}[{counter}]")
    step = node(f"{terms[0]} = {{0}}", mixed(w, vector, *terms))
    return [step, store(w, vector, counter, *terms)] if w.chance(0.6) else [step]


def triangle(w: Writer, vector: Numeric, counter: str) -> list[Node]:
    size, inner = vector.type.count, w.name("j")
    span = w.pick((f"0..{counter}", f"0..={counter}", f"{counter} + 1..{size}", f"max({counter} - 2, 0)..{counter}"))
    with loop_body(w, size):
        w.count_with(Counter(inner, size))
        body = store(w, vector, w.pick((counter, inner)), f"{vector.text}[{inner}]", f"{vector.text}[{counter}]")
    return [node(f"for {inner} in {span}:\n{{0}}", block([body]), declares=[inner])]


def through_table(w: Writer, vector: Numeric, counter: str) -> list[Node]:
    size, table = vector.type.count, w.top_level_name("table")
    w.definitions.append(node(f"let {table} = {w.rng.choices(range(size), k=size)}", declares=[table]))
    places = [counter, f"{table}[{counter}]", f"{table}[-1 - {counter}]"]
    w.rng.shuffle(places)
    return [store(w, vector, places[0], *(f"{vector.text}[{place}]" for place in places[1:]))]


HEARTS: tuple[Heart, ...] = (scan, carry, triangle, through_table)


@statement(1.5, tests_derivatives=True)
def recurrence(w: Writer) -> Node | None:
    heart = w.pick(HEARTS)
    size = w.pick((4, 6, 9, 12) if heart is triangle else (5, 8, 12, 20, 36))
    element = w.any_type(()).element
    if not can_loop(w, size) or w.scope.is_lanewise or not Type(element).is_float:
        return None
    type_, counter = Type(element, (size,)), w.name("j")
    lines = [declare_state(w, type_, is_assignable=False)]
    vector = Variable(w.scope.variables[-1].text, type_)
    span = w.pick((f"0..{size}", f"2..{size}", f"range({size - 1}, -1, -1)"))
    with loop_body(w, size, nesting=w.scope.nesting + 1):
        w.count_with(Counter(counter, size))
        body = [*(w.statements(1) if w.chance(0.5) else []), *heart(w, vector, counter)]
    return block([*lines, node(f"for {counter} in {span}:\n{{0}}", block(body), declares=[counter])], indent="")
