"""Declarations, assignments and branches."""

from dataclasses import replace

from .arithmetic import broadcastable, fitted, partner
from .records import any_group
from .tensors import rows
from .tree import Node, computed, joined, node
from .types import BOOL, INT, NARROW, PLAIN, AnyType, Type
from .views import part_of, storage, tensors, view
from .writer import Numeric, Variable, Writer, statement


def declare(w: Writer, type_: AnyType, is_assignable: bool, is_writable: bool) -> Node:
    name, is_assignable = w.name("v"), is_assignable and w.can_pass(type_)
    value = storage(w, type_) if is_writable else w.expression(type_)
    annotation = f": {type_}" if isinstance(type_, Type) and type_.is_fixed and w.chance(0.15) else ""
    w.declare(Variable(name, type_, is_assignable, is_writable))
    return node(f"{'var' if is_assignable else 'let'} {name}{annotation} = {{0}}", value, declares=[name])


def declare_state(w: Writer, type_: AnyType, is_assignable: bool) -> Node:
    """Something for later statements to change."""
    with w.within(depth=w.rng.randint(0, 1)):
        written = declare(w, type_, is_assignable, is_writable=True)
        variable = w.scope.variables[-1]
    w.declare(variable)
    return written


@statement(4)
def declaration(w: Writer) -> Node:
    type_ = any_group(w) if w.chance(0.15) and not w.scope.is_lanewise else w.any_type()
    return declare(w, type_, is_assignable=w.chance(0.5), is_writable=w.chance(0.7))


def any_part(w: Writer, base: Numeric) -> Type:
    """The type of some element or view of a tensor."""
    shape = [size for size in base.type.shape if w.chance(0.05 if w.scope.is_lanewise else 0.6)]
    most = 4 if w.scope.repeats > 8 else 100
    shorter = [size if isinstance(size, str) else min(most, max(1, size - w.pick((0, 0, 1, 2, 5)))) for size in shape]
    return base.type.shaped(*shorter)


@statement(1.5)
def alias(w: Writer) -> Node | None:
    if not (bases := tensors(w, must_be_writable=True)) or w.scope.is_lanewise:
        return None
    type_, name = any_part(w, w.pick(bases)), w.name("v")
    if not type_.shape or not (value := view(w, type_, must_be_writable=True)):
        return None
    w.declare(Variable(name, type_, is_writable=True))
    return node(f"let {name} = {{0}}", value, declares=[name])


def update(w: Writer, target: Node, type_: Type) -> Node:
    """One of += and its kin."""
    operators = ["+=", "+=", "+=", "-="]
    if not w.profile.is_smooth:
        operators += ["*=", "/="] if type_.is_float else ["*="]
    operator = w.pick(operators)
    type_ = type_.shaped(*broadcastable(w, type_.shape)).measured(type_.unit if operator[0] in "+-" else PLAIN)
    value = w.settled(w.expression(type_)) if w.profile.is_smooth or w.chance(0.5) else partner(w, type_)
    return node(f"{{0}} {operator} {{1}}", target, value)


@statement(7)
def assign(w: Writer) -> Node | None:
    targets = [variable for variable in w.variables() if variable.is_assignable]
    if w.scope.is_lanewise:
        targets = [target for target in targets if isinstance(target.type, Type) and not target.type.shape]
    if not targets:
        return None
    target = w.pick(targets)
    if isinstance(target.type, Type) and target.type.is_arithmetic and w.chance(0.5):
        return update(w, node(target.text), target.type)
    value = storage(w, target.type) if target.is_writable else w.expression(target.type)
    return node(f"{target.text} = {{0}}", w.settled(value))


def write(w: Writer, target: Node, type_: Type, element: str) -> Node:
    """Stores into a place of that type, in a tensor of that element."""
    target = replace(target, type=None)
    if type_.is_arithmetic and element not in NARROW and w.chance(0.35):
        return update(w, target, type_)
    source = type_.shaped(*broadcastable(w, type_.shape))
    if element in NARROW:
        return node(f"{{0}} = {fitted(w, element)}", target, w.expression(source.of("i64")))
    overlapping = view(w, source, must_be_writable=True) if source.shape and w.chance(0.25) else None
    if overlapping:
        return node("{0} = {1}", target, computed(source, "{0}", overlapping))
    if source.is_float and w.chance(0.1):
        source = source.of(w.pick([other for other in w.profile.elements if Type(other).is_float]))
    value = w.settled(w.expression(source))
    return node("{0} = {1}", target, computed(source, "{0}", value) if value.type else value)


def place(w: Writer, base: Numeric, type_: Type) -> Node | None:
    part = part_of(w, w.read(base), base.type, type_)
    return part and (part if part.form.endswith("]") else node("{0}[:]", part))


@statement(9)
def store(w: Writer) -> Node | None:
    if not (bases := tensors(w, must_be_writable=True)):
        return None
    base = w.pick(bases)
    type_ = any_part(w, base)
    target = place(w, base, type_)
    return target and write(w, target, type_, base.type.element)


@statement(0.7)
def scatter(w: Writer) -> Node | None:
    bases = [base for base in tensors(w, must_be_writable=True) if base.type.is_fixed]
    if not bases or w.scope.is_lanewise:
        return None
    base, count = w.pick(bases), w.rng.randint(1, 5)
    target = node(f"{base.text}[{{0}}]", rows(w, count, base.type.sizes[0]))
    return write(w, target, base.type.shaped(count, *base.type.shape[1:]), base.type.element)


@statement(1)
def swap(w: Writer) -> Node | None:
    """Two assignments at once, which may exchange values."""
    scalars = [v for v in w.numerics() if v.is_assignable and not v.type.shape]
    bases = [base for base in tensors(w, must_be_writable=True) if base.type.is_arithmetic]
    if len(scalars) >= 2 and w.chance(0.5):
        pair = w.rng.sample(scalars, 2)
        values = [w.settled(w.expression(variable.type)) for variable in pair]
        return node(f"{pair[0].text}, {pair[1].text} = {{0}}", joined(values))
    if not bases:
        return None
    base = w.pick(bases)
    type_ = any_part(w, base)
    first, second = place(w, base, type_), place(w, base, type_)
    if not first or not second:
        return None
    return node("{0}, {1} = {1}, {0}", replace(first, type=None), replace(second, type=None))


@statement(3)
def branch(w: Writer) -> Node | None:
    if not w.can_nest():
        return None
    form, parts = "if {0}:\n{1}", [w.expression(BOOL), w.block()]
    if w.chance(0.2):
        form += "\nelif {2}:\n{3}"
        parts += [w.expression(BOOL), w.block()]
    if w.chance(0.4):
        form += f"\nelse:\n{{{len(parts)}}}"
        parts.append(w.block())
    return node(form, *parts)


@statement(2)
def early_return(w: Writer) -> Node | None:
    if not w.scope.result:
        return None
    return node("if {0}: return {1}", w.expression(BOOL), w.expression(w.scope.result))


@statement(4)
def assertion(w: Writer) -> Node | None:
    if w.profile.hazard != "AssertionError":
        return None
    return node("assert {0} or {1}", w.expression(BOOL), w.expression(BOOL))


@statement(4)
def store_of_unknown_length(w: Writer) -> Node | None:
    bases = [base for base in tensors(w, must_be_writable=True) if base.type.is_fixed and len(base.type.shape) == 1]
    if w.profile.hazard != "ShapeError" or not bases or not (length := w.new_parameter(INT)):
        return None
    base = w.pick(bases)
    size = min(base.type.sizes[0], 3)
    return node(f"{base.text}[: {size} - {length.text} % 2] = {{0}}", w.expression(base.type.shaped(size)))
