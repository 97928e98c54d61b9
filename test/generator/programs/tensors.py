"""Expressions that build, rearrange and reduce tensors."""

from .tree import Node, computed, joined, node, shared
from .types import BOOL, INT, PLAIN, Size, Type, largest, quotient, shape_text, with_unit
from .views import part_of, tensors, view
from .writer import Counter, Writer, expression


def fixed_size(w: Writer) -> int:
    return w.rng.randint(1, 5)


def makes_tensors(w: Writer, type_: Type) -> bool:
    """Whether a value of the type is worth computing from a tensor: in a loop to be widened, it seldom is."""
    return type_.count <= 40 and (not w.scope.is_lanewise or w.chance(0.15))


def rows(w: Writer, count: Size, size: int) -> Node:
    """A vector of indices into an axis."""
    if isinstance(count, int) and w.chance(0.5):
        return node(str([w.rng.randrange(-size, size) for _ in range(count)]))
    span = size + 1 if w.risks("IndexError") else size
    return node(w.pick((f"{{0}} % {span}", f"{{0}} % {span} - {span}")), w.simple(INT.shaped(count)))


@expression(1)
def listed(w: Writer, type_: Type) -> Node | None:
    if not type_.shape or not type_.is_arithmetic or type_.sizes[0] > 4:
        return None
    row = type_.shaped(*type_.shape[1:])
    items = joined([w.expression(row) for _ in range(type_.sizes[0])])
    return computed(type_, "stack([{0}])" if w.chance(0.2) else "[{0}]", items)


@expression(1.5)
def comprehension(w: Writer, type_: Type) -> Node | None:
    if not type_.shape or not type_.is_arithmetic or w.scope.repeats * type_.count > 200:
        return None
    count, row, name = type_.shape[0], type_.shaped(*type_.shape[1:]), w.name("j")
    if not type_.is_fixed and row.shape:  # with no rows there would be none to take the shape from
        return None
    with w.within(repeats=w.scope.repeats * largest(count), depth=w.scope.depth + 1, is_lanewise=largest(count) >= 8):
        w.count_with(Counter(name, count))
        return computed(type_, f"[{{0}} for {name} in 0..{count}]", w.simple(row, 2))


@expression(1)
def concatenate(w: Writer, type_: Type) -> Node | None:
    axes = [axis for axis, size in enumerate(type_.shape) if isinstance(size, int) and size > 1]
    if not axes or not type_.is_arithmetic:
        return None
    axis = w.pick(axes)
    first = w.rng.randrange(1, type_.sizes[axis])
    sizes = (first, type_.sizes[axis] - first)
    parts = [w.expression(type_.shaped(*type_.shape[:axis], size, *type_.shape[axis + 1 :])) for size in sizes]
    return computed(type_, f"concat([{{0}}, {{1}}], axis={axis})", *parts)


@expression(1.5)
def gather(w: Writer, type_: Type) -> Node | None:
    if not type_.shape:
        return None
    size = w.rng.randint(2, 8)
    source = w.simple(type_.shaped(size, *type_.shape[1:]), 1)
    return computed(type_, "{0}[{1}]", source, rows(w, type_.shape[0], size))


@expression(0.7)
def rearrange(w: Writer, type_: Type) -> Node | None:
    """A view of what may be a formula."""
    if not type_.shape or not type_.is_fixed:
        return None
    if len(type_.shape) == 2 and w.chance(0.5):
        return shared(type_, "transpose({0})", w.expression(type_.shaped(*reversed(type_.shape))))
    if len(type_.shape) > 1 and w.chance(0.5):
        source = type_.shaped(*reversed(type_.shape))
        return shared(type_, f"reshape({{0}}, {shape_text(type_.shape)})", w.expression(source))
    whole = type_.shaped(*(size + w.rng.randint(0, 2) for size in type_.sizes))
    return part_of(w, w.expression(whole), whole, type_)


@expression(0.5)
def construct(w: Writer, type_: Type) -> Node | None:
    if not type_.shape or not type_.is_arithmetic:
        return None
    forms = [f"full({shape_text(type_.shape)}, {{0}})"]
    if len(type_.shape) == 1 and type_.is_float:
        forms.append(f"linspace({{0}}, {with_unit('0.75', type_.unit)}, {type_.shape[0]})")
    if len(type_.shape) == 2:
        forms.append(f"(eye({type_.shape[0]}, {type_.shape[1]}, dtype={type_.element}) * {{0}})")
    return computed(type_, w.pick(forms), w.expression(type_.shaped()))


@expression(2)
def product(w: Writer, type_: Type) -> Node | None:
    if not type_.is_arithmetic or not makes_tensors(w, type_):
        return None
    shape, inner = type_.shape, fixed_size(w) if type_.count > 6 else w.any_size()
    choices = [("({0} @ {1})", (*shape[:-1], inner), (inner, *shape[-1:]))]
    if not shape:
        choices.append(("dot({0}, {1})", (inner,), (inner,)))
    if len(shape) == 1:
        choices.append(("({0} @ {1})", (*shape, inner), (inner,)))
    if len(shape) == 2:
        choices.append(("outer({0}, {1})", shape[:1], shape[1:]))
    if shape == (3,):
        choices.append(("cross({0}, {1})", shape, shape))
    form, left, right = w.pick(choices)
    unit = w.any_unit() if type_.is_float else PLAIN
    factors = (Type(type_.element, left, unit), Type(type_.element, right, quotient(type_.unit, unit)))
    return computed(type_, form, *map(w.expression, factors))


@expression(4)
def reduce(w: Writer, type_: Type) -> Node | None:
    if not (type_.is_arithmetic or type_.element == "bool") or len(type_.shape) > 2 or not makes_tensors(w, type_):
        return None
    shape, option, length = w.any_shape(), "", None
    if type_.shape:
        axis, length = w.rng.randint(0, len(type_.shape)), fixed_size(w) if type_.count > 6 else w.any_size()
        shape = (*type_.shape[:axis], length, *type_.shape[axis:])
        option = f", axis={axis - len(shape) if w.chance(0.2) else axis}"
    source = type_.shaped(*shape)
    has_elements = source.is_fixed or isinstance(length, int)
    can_pick = has_elements or w.risks("ValueError")
    names = ["sum", "sum", "sum", *(["min", "max"] if can_pick else [])]
    if type_.element == "bool":
        names = ["any", "all"]
    elif type_.element == "i64" and w.chance(0.5):
        source = w.any_type(shape)
        names = ["argmin", "argmax"] if can_pick else []
        names += [] if source.is_float else ["sum"]
    elif type_.is_float:
        names += ["norm", *(["mean"] if has_elements or not w.profile.is_smooth else [])]
        if type_.unit == PLAIN:
            names += ["sumsqr", *(["prod"] if source.count <= 4 * type_.count or not w.profile.is_smooth else [])]
    if not names:
        return None
    name = w.pick(names)
    # A copy would change the bits of norm(v) ** 2, which is sumsqr(v).
    return (shared if name == "norm" else computed)(type_, f"{name}({{0}}{option})", w.expression(source))


@expression(1)
def reduce_window(w: Writer, type_: Type) -> Node | None:
    """Over a slice whose length is known only at run time."""
    sizes = [v.type.sizes[0] for v in tensors(w) if v.type.shaped() == type_]
    is_allowed = w.profile.has_run_time_size or not w.profile.is_smooth
    if type_ == BOOL or not sizes or not is_allowed or not makes_tensors(w, type_):
        return None
    size = w.pick(sizes)
    whole = view(w, type_.shaped(size))
    span = size + 1 + w.risks("IndexError")
    step = w.pick(("", "", ":2"))
    name = "max" if w.risks("ValueError") else "sum"
    form = f"{name}({{0}}[{{1}} % {span} : {{2}} % {span}{step}])"
    return whole and computed(type_, form, whole, w.simple(INT), w.simple(INT))
