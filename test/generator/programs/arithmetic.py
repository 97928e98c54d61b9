"""Operators and built-ins that work number by number, so each rule serves scalars and tensors."""

from .tree import Node, computed, node, shared
from .types import (
    BOOL,
    INT,
    INTEGER_RANGES,
    NARROW,
    PLAIN,
    AnyType,
    Shape,
    Type,
    Unit,
    power,
    quotient,
    unit_text,
    with_unit,
)
from .writer import Writer, expression

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def broadcastable(w: Writer, shape: Shape) -> Shape:
    """A shape that broadcasts to this one."""
    if w.chance(0.55):
        return shape
    return tuple(1 if w.chance(0.2) else size for size in shape[w.rng.randint(0, len(shape)) :])


def partner(w: Writer, type_: Type) -> Node:
    """An operand that leaves the type as it is: it may be narrower, or a constant of no fixed width."""
    if not type_.shape and type_.is_float and w.chance(0.2):
        return node(w.constant(type_.of("f64")).form)
    if type_.unit == PLAIN and w.chance(0.12):
        narrower = ["i64"] if type_.is_float else ["bool"]
        if type_.shape and "narrow" in w.profile.elements:
            narrower += [w.pick(NARROW)] * 3
        return w.expression(type_.of(w.pick(narrower)))
    return w.expression(type_)


def operands(w: Writer, type_: Type, units: tuple[Unit, Unit] | None = None) -> list[Node]:
    """Two that together have the type's element and shape."""
    shapes = [type_.shape, broadcastable(w, type_.shape)]
    if len(type_.shape) == 2 and w.chance(0.15):
        shapes = [(type_.shape[0], 1), type_.shape[1:]]
    w.rng.shuffle(shapes)
    types = [Type(type_.element, shape, unit) for shape, unit in zip(shapes, units or [type_.unit] * 2, strict=True)]
    exact = w.rng.randrange(2)
    return [w.expression(each) if position == exact else partner(w, each) for position, each in enumerate(types)]


@expression(10)
def add(w: Writer, type_: Type) -> Node | None:
    return computed(type_, f"({{0}} {w.pick('+-')} {{1}})", *operands(w, type_)) if type_.is_arithmetic else None


@expression(8)
def multiply(w: Writer, type_: Type) -> Node | None:
    if not type_.is_arithmetic:
        return None
    unit = w.any_unit() if type_.is_float else PLAIN
    return computed(type_, "({0} * {1})", *operands(w, type_, (unit, quotient(type_.unit, unit))))


@expression(2.5)
def divide(w: Writer, type_: Type) -> Node | None:
    if not type_.is_float:
        return None
    if w.profile.is_smooth:
        return computed(type_, "({0} / (1.5 + {1} ** 2))", *operands(w, type_, (type_.unit, PLAIN)))
    unit = w.any_unit()
    return computed(type_, "({0} / {1})", *operands(w, type_, (quotient(type_.unit, power(unit, -1)), unit)))


@expression(3, hazard="ZeroDivisionError")
def divide_down(w: Writer, type_: Type) -> Node | None:
    operator = w.pick(("//", "%"))
    if type_.is_float and type_.unit == PLAIN and w.chance(0.1):
        if w.profile.is_smooth:
            return computed(type_, f"({{0}} {operator} (0.73 + {{1}} ** 2))", *operands(w, type_))
        return computed(type_, f"({{0}} {operator} {{1}})", *operands(w, type_))
    if type_.element != "i64":
        return None
    if w.risks("ZeroDivisionError"):
        return computed(type_, f"({{0}} {operator} {{1}})", *operands(w, type_))
    if w.chance(0.6):
        return computed(type_, f"({{0}} {operator} {w.pick((1, 2, 3, 4, 7, 16, -1, -2, -5))})", w.expression(type_))
    divisor = w.pick(("max({1}, 1)", "min({1}, -1)", "({1} % 5 * 2 - 3)"))
    return computed(type_, f"({{0}} {operator} {divisor})", *operands(w, type_))


@expression(2)
def unary(w: Writer, type_: Type) -> Node | None:
    if not type_.is_arithmetic:
        return None
    forms = ["(-{0})", "(-{0})", "abs({0})", "relu({0})"] + (["sign({0})"] if type_.unit == PLAIN else [])
    return computed(type_, w.pick(forms), w.expression(type_))


@expression(1.5)
def integer_power(w: Writer, type_: Type) -> Node | None:
    if not type_.is_arithmetic or any(exponent % 2 for exponent in type_.unit):
        return None
    root = type_.measured((type_.unit[0] // 2, type_.unit[1] // 2))
    if type_.unit != PLAIN or w.chance(0.5):
        return computed(type_, "({0} ** 2)", w.expression(root))
    if w.profile.is_smooth:
        return computed(type_, f"({{0}} ** {w.pick((0, 1, 3))})", w.simple(type_))
    if w.chance(0.3) and not type_.is_float:
        return computed(type_, "({0} ** ({1} % 5))", w.expression(type_), w.expression(INT))
    return computed(
        type_, f"({{0}} ** {w.pick((0, 1, 3, 5, -1, -2) if type_.is_float else (0, 1, 3))})", w.simple(type_)
    )


@expression(3)
def extreme(w: Writer, type_: Type) -> Node | None:
    if not type_.is_arithmetic:
        return None
    if w.chance(0.2):
        return computed(type_, "clip({0}, {1}, {2})", *operands(w, type_), partner(w, type_.shaped()))
    return computed(type_, w.pick(("min({0}, {1})", "max({0}, {1})")), *operands(w, type_))


@expression(2.5)
def where(w: Writer, type_: Type) -> Node | None:
    if not type_.is_arithmetic:
        return None
    condition = w.expression(BOOL.shaped(*broadcastable(w, type_.shape)))
    return computed(type_, "where({0}, {1}, {2})", condition, w.expression(type_), w.expression(type_.shaped()))


@expression(2, for_groups=True)
def conditional(w: Writer, type_: AnyType) -> Node | None:
    if not w.can_pass(type_):
        return None
    return shared(type_, "({0} if {1} else {2})", w.expression(type_), w.expression(BOOL), w.expression(type_))


@expression(30)
def compare(w: Writer, type_: Type) -> Node | None:
    if type_.element != "bool":
        return None
    compared = w.any_type(type_.shape)
    compared = compared if compared.is_arithmetic else compared.of("i64")
    operator = w.pick(COMPARISONS[:4] if compared.is_float and w.chance(0.8) else COMPARISONS)
    if not type_.shape and w.chance(0.1):
        return computed(type_, f"({{0}} {operator} {{1}} <= {{2}})", *operands(w, compared), w.expression(compared))
    if not type_.shape and compared.is_float and w.chance(0.05):
        return computed(type_, "({0} ~= {1})", *operands(w, compared.shaped(*w.pick(((), w.any_shape())))))
    if compared.is_float and not w.profile.is_smooth and w.chance(0.1):
        return computed(type_, w.pick(("isnan({0})", "isfinite({0})")), w.expression(compared))
    return computed(type_, f"({{0}} {operator} {{1}})", *operands(w, compared))


@expression(6)
def logic(w: Writer, type_: Type) -> Node | None:
    if type_ != BOOL:
        return None
    if w.chance(0.2):
        return computed(BOOL, "(not {0})", w.expression(BOOL))
    return computed(BOOL, f"({{0}} {w.pick(('and', 'or'))} {{1}})", w.expression(BOOL), w.expression(BOOL))


@expression(1.5, hazard="ValueError")
def bits(w: Writer, type_: Type) -> Node | None:
    if type_ != INT or w.profile.is_smooth:
        return None
    count = "{1}" if w.risks("ValueError") else w.pick(("{1} % 64", "{1} % 8"))
    forms = ["bit_and({0}, {1})", "bit_or({0}, {1})", "bit_xor({0}, bit_not({1}))"]
    forms += [f"shift_left({{0}}, {count})", f"shift_right({{0}}, {count})"]
    return computed(INT, w.pick(forms), w.expression(INT), w.expression(INT))


@expression(2)
def to_float(w: Writer, type_: Type) -> Node | None:
    if not type_.is_float:
        return None
    source = w.any_type(type_.shape)
    source = source.measured(type_.unit) if source.is_float else source
    form = f"astype({{0}}, {type_.element})" if type_.shape else f"{type_.element}({{0}})"
    return computed(type_, form if source.is_float else with_unit(form, type_.unit), w.expression(source))


@expression(1.5)
def mix_widths(w: Writer, type_: Type) -> Node | None:
    if type_.element != "f64" or "f32" not in w.profile.elements:
        return None
    # A bare f64 expression could be a constant, which would take the other's width.
    form = w.pick(("(f64({0}) + {1})", "({1} - f64({0}))", "max({1}, f64({0}))"))
    return computed(type_, form, w.expression(type_.shaped()), w.expression(type_.of("f32")))


@expression(2, hazard="ValueError")
def to_integer(w: Writer, type_: Type) -> Node | None:
    if type_.element != "i64":
        return None
    source = type_.of(w.pick([element for element in w.profile.elements if Type(element).is_float]))
    is_bare = w.risks("ValueError") or w.risks("OverflowError")
    limit = 3.5 if w.profile.is_smooth else w.pick((9.5, 1e9))
    guarded = "{0}" if is_bare else f"min({limit}, max(-{limit}, {{0}}))"  # which also replaces a nan
    rounding = w.pick(("int", "floor", "ceil", "round"))
    form = f"{rounding}({guarded})"
    if type_.shape:
        form = f"astype({guarded if rounding == 'int' else form}, i64)"
    return computed(type_, form, w.expression(source))


def fitted(w: Writer, element: str) -> str:
    """The form that brings an Int into the range of a narrow element."""
    low, high = INTEGER_RANGES[element]
    if w.risks("OverflowError"):
        return "{0}"
    return w.pick((f"clip({{0}}, {low}, {high})", f"({{0}} % {high - low + 1} + {low})"))


@expression(20)
def to_narrow(w: Writer, type_: Type) -> Node | None:
    if type_.element not in NARROW:
        return None
    return computed(type_, f"astype({fitted(w, type_.element)}, {type_.element})", w.expression(type_.of("i64")))


@expression(2)
def change_unit(w: Writer, type_: Type) -> Node | None:
    if not type_.is_float or not w.profile.has_units:
        return None
    if type_.unit != PLAIN:
        return computed(type_, f"({{0}} * 2.5{unit_text(type_.unit)})", w.expression(type_.measured(PLAIN)))
    form = w.pick(("({0}).value", "magnitude({0}, [ft])", "magnitude({0} as [ft])", "({0} / 30cm)"))
    return shared(type_, form, w.expression(type_.measured((1, 0))))


@expression(0.05, is_leaf=True)
def leaf_in_unit(w: Writer, type_: Type) -> Node | None:
    """Lets a value reach an expression in another unit."""
    others = [v for v in w.numerics() if v.type != type_ and v.type.measured(type_.unit) == type_]
    if not others:
        return None
    other = w.pick(others)
    return computed(type_, with_unit("{0}", quotient(type_.unit, other.type.unit)), w.read(other))
