"""Maths functions, and the guards that keep their nans and infinities out of a result."""

from .arithmetic import operands
from .tree import Node, computed, node
from .types import F64, PLAIN, Type, power
from .writer import Variable, Writer, expression, statement

# Each with a form of its argument at which it is smooth and moderate.
FUNCTIONS = {
    **dict.fromkeys(("sin", "cos", "tanh", "atan", "erf", "sinc", "sigmoid"), "{0}"),
    **dict.fromkeys(("exp", "expm1", "sinh", "cosh"), "clip({0}, -2.1, 2.1)"),
    **dict.fromkeys(("asin", "acos", "tan"), "clip({0}, -0.9, 0.9)"),
    **dict.fromkeys(("log", "log1p", "log2", "log10", "cbrt"), "0.5 + {0} ** 2"),
}

# Where {0} is at most 0 these are nan or inf, or their slopes are.
SINGULAR = ("sqrt({0})", "log({0})", "1.0 / relu({0})", "{0} ** 1.5", "sqrt(relu({0}))")
BOUNDED = ("max(0.7, sqrt({0}))", "min(3.1, 1.0 / abs({0}))", "clip(log(abs({0})), -2, 2)", "sqrt(max({0}, 0.1))")


def is_plain_float(type_: Type) -> bool:
    return type_.is_float and type_.unit == PLAIN


@expression(1.5)
def function_of_one(w: Writer, type_: Type) -> Node | None:
    if not is_plain_float(type_):
        return None
    name = w.pick(("sin", "cos", "exp", *FUNCTIONS))
    argument = FUNCTIONS[name] if w.profile.is_smooth or w.chance(0.3) else "{0}"
    return computed(type_, f"{name}({argument})", w.expression(type_))


@expression(0.3)
def function_of_two(w: Writer, type_: Type) -> Node | None:
    if not is_plain_float(type_):
        return None
    forms = ("atan2({0}, {1})", "hypot({0}, {1})", w.pick(("pow({0}, {1})", "abs({0}) ** {1}")))
    if w.profile.is_smooth:
        forms = ("atan2({0}, 0.5 + {1} ** 2)", "hypot({0}, 0.5 + abs({1}))", "(0.5 + abs({0})) ** clip({1}, -2.1, 2.1)")
    return computed(type_, f"({w.pick(forms)})", *operands(w, type_))


@expression(1)
def square_root(w: Writer, type_: Type) -> Node | None:
    if not type_.is_float or (w.profile.is_smooth and type_.unit != PLAIN):
        return None
    form = "sqrt(0.5 + {0} ** 2)" if w.profile.is_smooth else w.pick(("sqrt({0})", "sqrt(abs({0}))", "({0} ** 0.5)"))
    return computed(type_, form, w.expression(type_.measured(power(type_.unit, 2))))


@expression(0.4)
def round_elements(w: Writer, type_: Type) -> Node | None:
    if not is_plain_float(type_) or not type_.shape:
        return None
    return computed(type_, f"{w.pick(('floor', 'ceil', 'round'))}({{0}})", w.expression(type_))


@expression(2.5)
def guarded(w: Writer, type_: Type) -> Node | None:
    if not is_plain_float(type_) or not (w.profile.is_smooth or w.chance(0.2)):
        return None
    singular = w.pick(SINGULAR)
    if w.chance(0.3):
        return computed(type_, w.pick(BOUNDED), w.expression(type_))
    forms = [f"where({{0}} > 0.1, {singular} * {{1}}, {{2}})", f"where({{0}} <= 0.1, {{2}}, {{1}} + {singular})"]
    if not type_.shape:
        forms.append(f"({singular} * {{1}} if {{0}} > 0.1 else {{2}})")
    return computed(type_, w.pick(forms), w.simple(type_, 1), w.simple(type_.shaped()), w.simple(type_))


@statement(1.5)
def computed_before_its_guard(w: Writer) -> Node | None:
    if not w.profile.is_smooth:
        return None
    tested, early, kept = w.name("v"), w.name("v"), w.name("v")
    lines = [f"let {tested} = {{0}}", f"let {early} = {w.pick(SINGULAR).format(tested)} * {{1}}", f"var {kept} = {{2}}"]
    lines += [f"if {tested} > 0.1:", f"    {kept} += {early}"]
    written = node("\n".join(lines), w.simple(F64, 1), w.simple(F64), w.simple(F64), declares=[kept])
    w.declare(Variable(kept, F64, is_assignable=True))
    return written
