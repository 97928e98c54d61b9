"""The leaves of expressions: variables, their elements and views, and constants."""

from dataclasses import replace

from .tree import Node, computed, joined, node, shared
from .types import (
    INT,
    PLAIN,
    AnyType,
    Group,
    Size,
    Type,
    largest,
    shape_text,
    with_unit,
)
from .writer import Numeric, Writer, expression


def affine_index(w: Writer, size: int) -> str | None:
    """A sum of multiples of loop counters that stays in 0..size."""
    terms: list[str] = []
    reach = 0
    for counter in reversed(w.scope.counters):
        span = largest(counter.limit) - 1
        strides = [stride for stride in (1, 1, 1, 2, 2, 3, 4) if reach + stride * span < size]
        if strides and w.chance(0.3 if terms else 0.9):
            stride = w.pick(strides)
            terms.append(counter.name if stride == 1 else f"{stride} * {counter.name}")
            reach += stride * span
    if not terms:
        return None
    offset = w.rng.randint(0, min(size - 1 - reach, 4))
    if w.chance(0.12):
        return " - ".join([str(reach + offset), *terms])
    return " + ".join([*terms, str(offset)] if offset else terms)


def index(w: Writer, size: Size) -> Node | None:
    """None for an axis that may be empty, outside a loop over it."""
    if isinstance(size, str):
        names = [counter.name for counter in w.scope.counters if counter.limit == size]
        return node(w.pick(("{}", "{}", "-1 - {}")).format(w.pick(names))) if names else None
    if affine := affine_index(w, size + (w.rng.randint(1, 2) if w.risks("IndexError") else 0)):
        return node(f"{affine} - {size}" if w.chance(0.08) else affine)
    if w.scope.depth >= 0 and w.risks("IndexError"):
        return node(w.pick(("{0}", f"{{0}} % {2 * size + 2} - {size + 1}")), w.simple(INT))
    if w.scope.depth >= 0 and w.chance(0.3):
        return node(w.pick((f"{{0}} % {size}", f"{{0}} % {2 * size} - {size}")), w.simple(INT, 1))
    return node(str(w.rng.randrange(-size, size)))


def cut(w: Writer, size: Size, wanted: Size) -> str | None:
    """A slice that leaves `wanted` elements of an axis."""
    if size == wanted:
        return w.pick((":", ":", "::-1"))
    if isinstance(size, str) or largest(wanted) > size:
        return None
    step = w.pick([step for step in (1, 1, 1, 1, 2, 2, 3) if step * (largest(wanted) - 1) < size])
    if isinstance(wanted, str):
        start = w.rng.randint(0, min(size - largest(wanted), 3))
        return f"{start} : {start} + {wanted}" if start else f":{wanted}"
    reach = step * (wanted - 1) + 1
    stride = f":{step}" if step > 1 else ""
    if moving := affine_index(w, size - reach + 1 + w.risks("IndexError")):
        return f"{moving} : {moving} + {reach}{stride}"
    start = w.rng.randint(0, size - reach) if w.chance(0.5) else w.rng.randint(0, min(size - reach, 2))

    def bound(at: int) -> str:
        return "" if at in (-1, size) else str(at - size if w.chance(0.2) else at)

    if w.chance(0.2):
        return f"{bound(start + reach - 1)}:{bound(start - 1)}:{-step}"
    return f"{bound(start)}:{bound(start + reach)}{stride}"


def part_of(w: Writer, base: Node, whole: Type, wanted: Type) -> Node | None:
    """An element or a view of a tensor."""
    shape, spare = wanted.shape, len(whole.shape) - len(wanted.shape)
    if len(whole.shape) == 1 and len(shape) > 1 and wanted.is_fixed:
        flat = part_of(w, base, whole, wanted.shaped(wanted.count))
        return flat and shared(wanted, f"reshape({{0}}, {shape_text(shape)})", flat)
    if spare < 0:
        return None
    if spare > 0 and len(shape) == 1 and whole.is_fixed and w.chance(0.2):
        flat_type = whole.shaped(whole.count)
        return part_of(w, shared(flat_type, "flatten({0})", base), flat_type, wanted)
    if len(whole.shape) == 2 and shape and w.chance(0.3):
        whole = whole.shaped(*reversed(whole.shape))
        base = shared(whole, "{0}.T", base)
    kept = dict(zip(sorted(w.rng.sample(range(len(whole.shape)), len(shape))), shape, strict=True))
    cuts = {axis: cut(w, whole.shape[axis], size) for axis, size in kept.items()}
    if not all(cuts.values()):
        return None
    tried = (node(text) if (text := cuts.get(axis)) else index(w, size) for axis, size in enumerate(whole.shape))
    subscripts = list(filter(None, tried))
    if len(subscripts) < len(whole.shape):
        return None
    while len(subscripts) > 1 and subscripts[-1] == node(":"):
        subscripts.pop()
    return shared(wanted, "{0}[{1}]", base, joined(subscripts))


def tensors(w: Writer, must_be_writable: bool = False) -> list[Numeric]:
    return [v for v in w.numerics() if v.type.shape and (v.is_writable or not must_be_writable)]


def view(w: Writer, type_: Type, must_be_writable: bool = False) -> Node | None:
    bases = [base for base in tensors(w, must_be_writable) if base.type.shaped(*type_.shape) == type_]
    w.rng.shuffle(bases)
    if w.scope.is_lanewise:
        bases.sort(key=lambda base: base.type.count < w.scope.repeats)
    for base in bases:
        if part := part_of(w, w.read(base), base.type, type_):
            return part
    return None


def storage(w: Writer, type_: AnyType) -> Node:
    """An expression whose elements may be written: fresh ones, or those of a writable variable."""
    if isinstance(type_, Group):
        twins = [variable for variable in w.variables() if variable.type == type_ and variable.is_writable]
        if twins and w.chance(0.5):
            return replace(w.read(w.pick(twins)), type=None)
        return replace(group_of(type_, [storage(w, field) for field in type_.fields]), type=None)
    if type_.shape and w.chance(0.5) and (alias := view(w, type_, must_be_writable=True)):
        return alias
    value = w.expression(type_)
    return value if value.is_temporary or not type_.shape else computed(type_, "copy({0})", value)


def group_of(type_: Group, fields: list[Node]) -> Node:
    if type_.is_tuple:
        return shared(type_, "({0})", joined(fields))
    return shared(type_, f"{type_.struct or 'record'}({{0}})", joined(fields, type_.labels))


def counting(type_: Type) -> str:
    """The vector 0, 1, 2, ... with as many elements as the type has."""
    return f"arange({type_.count})" if type_.is_fixed else f"[k for k in 0..{' * '.join(map(str, type_.shape))}]"


def in_shape(vector: str, type_: Type) -> str:
    return vector if len(type_.shape) == 1 else f"reshape({vector}, {shape_text(type_.shape)})"


@expression(6, is_leaf=True, for_groups=True)
def variable(w: Writer, type_: AnyType) -> Node | None:
    found = [variable for variable in w.variables() if variable.type == type_]
    return w.read(w.pick(found[-3:] if w.chance(0.5) else found)) if found else None


@expression(8, is_leaf=True)
def element_or_view(w: Writer, type_: Type) -> Node | None:
    return view(w, type_)


@expression(0.8, is_leaf=True)
def wrapped_around(w: Writer, type_: Type) -> Node | None:
    """Gathers from a tensor of any shape."""
    bases = [base for base in tensors(w) if base.type.is_fixed and base.type.shaped(*type_.shape) == type_]
    if not bases or not type_.shape:
        return None
    base = w.pick(bases)
    places = f"({counting(type_)} * {w.rng.randint(1, 3)} + {w.rng.randint(0, 3)}) % {base.type.count}"
    return computed(type_, in_shape(f"flatten({{0}})[{places}]", type_), w.read(base))


@expression(1, is_leaf=True)
def new_input(w: Writer, type_: Type) -> Node | None:
    """Adds a parameter to the function, with room for other views of it."""
    if w.profile.is_smooth and type_.is_float and w.chance(0.8):
        return None
    shape = [size + w.pick((0, 0, 1, 3)) for size in type_.sizes]
    if not shape and w.scope.counters and w.chance(0.8):
        shape = [largest(w.scope.counters[-1].limit) * w.pick((1, 1, 2, 3)) + 2]
    plain = type_.measured(PLAIN)
    parameter = w.new_parameter(plain.shaped(*shape))
    if not parameter:
        return None
    value = w.read(parameter) if parameter.type == plain else part_of(w, w.read(parameter), parameter.type, plain)
    return value if type_.unit == PLAIN or not value else computed(type_, with_unit("{0}", type_.unit), value)


@expression(0.12, is_leaf=True)
def constant(w: Writer, type_: Type) -> Node:
    """A tensor gets elements that differ, and that depend on some variable."""
    if not type_.shape or not type_.is_arithmetic:
        return w.constant(type_)
    ramp = in_shape(f"({counting(type_)} % {w.rng.randint(2, 5)} - 1)", type_)
    return computed(type_, f"({ramp} * {{0}})", w.simple(type_.shaped()))
