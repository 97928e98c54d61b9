"""Loops, among them the long ones with independent iterations that the compiler widens."""

from contextlib import AbstractContextManager

from .functions import enclosed
from .records import vector_fields
from .statements import declare_state, write
from .tree import Node, block, node
from .types import BOOL, F64, INT, PLAIN, RUN_TIME_SIZE, AnyType, Group, Size, Type, constant_text, largest, quotient
from .views import affine_index, tensors
from .writer import AnyVariable, Counter, Variable, Writer, statement

MOST_REPEATS = 160


def loop_body(w: Writer, trips: Size, **changes: object) -> AbstractContextManager[None]:
    repeats = w.scope.repeats * max(largest(trips), 2)
    return w.within(repeats=repeats, is_in_loop=True, **changes)


def can_loop(w: Writer, trips: Size = 6) -> bool:
    return w.can_nest() and w.scope.repeats * largest(trips) <= MOST_REPEATS


@statement(4)
def counted(w: Writer) -> Node | None:
    limit = w.rng.randint(2, 7)
    step = w.rng.randint(1, 3)
    texts = [f"0..{limit}", f"0..{limit}", f"1..={limit - 1}", f"{{1}} % 3..{limit}", f"0..{{1}} % {limit + 2} - 1"]
    texts += [f"range({limit - 1}, -1, -{step})", f"range(0, {limit}, {step})"]
    ranges: list[tuple[str, Size]] = [(text, limit) for text in texts]
    for outer in w.scope.counters[-1:]:
        ranges += [(f"0..{outer.name}", outer.limit), (f"{outer.name}..{outer.limit}", outer.limit)] * 2
    if w.scope.has_run_time_size:
        ranges += [(f"0..{RUN_TIME_SIZE}", RUN_TIME_SIZE)] * 5
    text, end = w.pick(ranges)
    if not can_loop(w, end):
        return None
    bounds, name = [w.simple(INT, 1)] if "{1}" in text else [], w.name("j")
    with loop_body(w, end):
        w.count_with(Counter(name, end))
        return node(f"for {name} in {text}:\n{{0}}", w.block(), *bounds, declares=[name])


@statement(1.2)
def over_rows(w: Writer) -> Node | None:
    bases = [base for base in tensors(w) if can_loop(w, base.type.shape[0])]
    if not bases:
        return None
    base, row, position = w.pick(bases), w.name("v"), w.name("j")
    with loop_body(w, base.type.shape[0]):
        w.declare(Variable(row, base.type.shaped(*base.type.shape[1:]), is_writable=base.is_writable))
        if w.chance(0.5):
            return node(f"for {row} in {base.text}:\n{{0}}", w.block(), declares=[row])
        w.count_with(Counter(position, base.type.shape[0]))
        return node(f"for {position}, {row} in enumerate({base.text}):\n{{0}}", w.block(), declares=[position, row])


@statement(1.5, tests_derivatives=True)
def while_loop(w: Writer) -> Node | None:
    if not can_loop(w):
        return None
    name, limit = w.name("j"), w.rng.randint(1, 6)
    condition = w.simple(BOOL, 1)
    head = w.pick((f"while {name} < {limit} and ({name} == 0 or {{0}}):", f"while {{0}} and {name} < {limit}:"))
    if w.chance(0.3):
        head = f"while true:\n    if {name} >= {limit} or {name} > 1 and {{0}}: break"
    with loop_body(w, limit):
        w.count_with(Counter(name, limit + 1))
        return node(f"var {name} = 0\n{head}\n    {name} += 1\n{{1}}", condition, w.block(), declares=[name])


@statement(3, tests_derivatives=True)
def leave(w: Writer) -> Node | None:
    if not w.scope.is_in_loop or (w.scope.is_lanewise and w.chance(0.8)):
        return None
    return node(f"if {{0}}: {w.pick(('break', 'continue'))}", w.simple(BOOL, 1))


@statement(4)
def independent(w: Writer) -> Node | None:
    """Each iteration writes its own elements of a vector, though what it reads may make it depend on others."""
    trips = RUN_TIME_SIZE if w.scope.has_run_time_size and w.chance(0.5) else w.pick((16, 17, 18, 20, 23, 32, 35))
    if not can_loop(w, trips):
        return None
    stride, name = w.pick((1, 1, 1, 2, 3, 4)), w.name("j")
    outputs = [v for v in tensors(w, must_be_writable=True) if v.type.is_fixed and len(v.type.shape) == 1]
    outputs = [output for output in outputs if output.type.count >= largest(trips)]
    lines = []
    if not outputs or w.chance(0.3):
        type_ = w.any_type((largest(trips) * stride + w.rng.randint(0, 2),))
        outputs = [Variable(w.name("v"), type_, is_writable=True)]
        lines.append(node(f"let {outputs[0].text} = {{0}}", w.constant(type_), declares=[outputs[0].text]))
        w.declare(outputs[0])
    output = w.pick(outputs)
    stride = min(stride, output.type.count // largest(trips))
    with loop_body(w, trips, is_lanewise=True, nesting=w.scope.nesting + 1):
        w.count_with(Counter(name, trips))
        body = w.statements(w.rng.randint(1, 2)) if w.chance(0.5) else []
        places = [f"{stride} * {name} + {offset}" for offset in w.rng.sample(range(stride), w.rng.randint(1, stride))]
        if len(places) == 1:
            places = [affine_index(w, output.type.count) or name]
        for place in places:
            body.append(write(w, node(f"{output.text}[{place}]"), output.type.shaped(), output.type.element))
    keyword = "parallel for" if w.chance(0.12) else "for"
    lines.append(node(f"{keyword} {name} in 0..{trips}:\n{{0}}", block(body), declares=[name]))
    return block(lines, indent="")


@statement(0.6)
def evolve(w: Writer) -> Node | None:
    if not can_loop(w, 12) or w.scope.is_lanewise or not (w.profile.is_smooth or w.chance(0.3)):
        return None
    method = w.pick(("euler", "midpoint", "rk4", "verlet", "rk45 tol 1e-6")[: 5 if w.profile.is_smooth else 4])
    time = Type("f64", unit=(0, 1) if w.profile.has_units else PLAIN)
    first, second = (Type("f64", w.pick(((), (), (3,))), w.any_unit()) for _ in range(2))
    types: list[AnyType] = [first, second] if w.chance(0.5) else [first]
    if method == "verlet":
        types = [first, first.measured(quotient(first.unit, time.unit))]
    elif w.chance(0.2) and time.unit == PLAIN:
        types[0] = Group(vector_fields(w))
    lines = [declare_state(w, type_, is_assignable=True) for type_ in types]
    states, clock = w.scope.variables[-len(types) :], w.name("t")
    with enclosed(w, may_write=False, repeats=w.scope.repeats * 12, depth=1):
        w.declare(Variable(clock, time))
        slopes = [slope(w, state, time, is_smooth_in_time=method.startswith("rk45")) for state in states]
    if method == "verlet":
        slopes[0] = node(f"    {states[0].text}' = {states[1].text}")
    start, end, step = (constant_text(time, value) for value in (0.0, 0.5, w.pick((0.125, 0.25, 0.2))))
    head = f"evolve {', '.join(state.text for state in states)} over {clock} in {start}..{end} step {step}"
    form = "\n".join([f"{head} using {method}:", *(f"{{{position}}}" for position in range(len(slopes)))])
    return block([*lines, node(form, *slopes)], indent="")


def slope(w: Writer, state: AnyVariable, time: Type, is_smooth_in_time: bool) -> Node:
    if isinstance(state.type, Group):
        return node(f"    {state.text}' = {{0}} - {state.text} * sin({{1}})", w.simple(state.type), w.simple(F64))
    per_time = constant_text(Type("f64", unit=quotient(PLAIN, time.unit)), 0.8)
    if is_smooth_in_time:  # an adaptive method would take countless steps at a jump
        return node(f"    {state.text}' = -{state.text} * {per_time} * cos({{0}})", w.simple(F64, -1))
    return node(f"    {state.text}' = ({{0}} - {state.text}) * {per_time}", w.settled(w.expression(state.type)))
