"""Programs that take several derivatives of one random function."""

import random
from functools import partial

from . import values
from .forms import Subject, choose_forms
from .functions import lambda_of
from .judge import judge
from .language import inputs, write_statements
from .records import declare_struct, vector_fields
from .tree import Case, Entry, Input, Node, block, computed, node
from .types import F64, PLAIN, AnyType, Group, Type, quotient, with_unit
from .values import Flavour
from .views import group_of
from .writer import Numeric, Profile, Variable, Writer, expression

# The first point is for finite differences. The second is likely to be at a kink, where the forms must still agree.
POINTS = (Flavour.ORDINARY, Flavour.ROUND)


@expression(6)
def inner_derivative(w: Writer, type_: Type) -> Node | None:
    """Of a lambda, so the outer derivative must also differentiate what that captures."""
    if not w.profile.has_inner_derivatives or not type_.is_float or w.scope.nesting >= 2 or not w.can_pass(type_):
        return None
    plain, other = type_.measured(PLAIN), F64.shaped(*w.pick(((), (2,), type_.shape)))
    form, argument, result, last = w.pick(
        (("grad", plain, F64, None), ("jvp", other, plain, other), ("vjp", plain, other, other))
    )
    parts = [lambda_of(w, argument, result), w.simple(argument), *([w.simple(last)] if last else [])]
    call = f"{form}({{0}})({{1}}, {{2}})" if last else f"{form}({{0}})({{1}})"
    return computed(type_, with_unit(call, type_.unit), *parts)


@expression(0.1)
def stop_gradient(w: Writer, type_: Type) -> Node | None:
    if not w.profile.is_smooth or not type_.is_float:
        return None
    return computed(type_, "stop_gradient({0})", w.expression(type_))


@expression(0.3)
def own_rule(w: Writer, type_: Type) -> Node | None:
    """A call of a function with a @derivative, which is the true one."""
    if not w.profile.is_smooth or type_ != F64:
        return None
    name = w.top_level_name("f")
    lines = [f"fn {name}(a: Float, b: Float) = a * sin(b)", f"@derivative(of={name})"]
    lines.append(f"fn d{name}(a, b, da, db) = da * sin(b) + a * cos(b) * db")
    w.definitions.append(node("\n".join(lines), declares=[name]))
    return computed(F64, f"{name}({{0}}, {{1}})", w.expression(F64), w.expression(F64))


def any_side(w: Writer, sizes: tuple[int, ...], has_units: bool) -> AnyType:
    """The type of an argument or a result."""
    if w.chance(0.15):
        return declare_struct(w, vector_fields(w, has_units))
    shape = w.pick(((), (w.rng.randint(2, 3), w.rng.randint(2, 4)), *((size,) for size in sizes)))
    return Type("f64", shape, w.any_unit())


def share_of(w: Writer, variable: Numeric, result: Type) -> Node:
    """A term by which every element of the variable reaches the result."""
    type_ = variable.type
    is_curved = type_.unit == PLAIN and w.chance(0.4)  # so that second derivatives depend on it too
    text = with_unit(f"sin({variable.text})" if is_curved else variable.text, quotient(result.unit, type_.unit))
    if type_.shape == result.shape or not type_.shape:
        return node(f"{w.rng.randint(2, 9) / 8} * {text}")
    weights = f"linspace(0.5, -0.75, {variable.text}.size)"
    return node(f"dot(flatten({text}), {weights})" if type_.is_fixed else f"sum({text})")


def result_of(w: Writer, type_: AnyType) -> Node:
    if isinstance(type_, Group):
        return group_of(type_, [result_of(w, field) for field in type_.fields])
    floats = [v for v in w.numerics() if v.type.is_float and v not in w.scope.parameters]
    floats.sort(key=lambda variable: (variable.type.shape != type_.shape, not variable.is_writable))
    total = w.simple(type_, 1)
    for variable in floats[:4]:
        total = computed(type_, "({0} + {1})", total, share_of(w, variable, type_))
    return total


def write_subject(w: Writer) -> Subject:
    argument = Variable("x", any_side(w, (3, 4, 5, 6, 8, 12, 20, 36), has_units=True))
    result = any_side(w, (), has_units=False)
    w.scope.parameters.append(argument)
    w.update(most_parameters=4, result=result)
    statements = write_statements(w, w.rng.randint(2, 5))
    # A result of the shape of a variable keeps the Jacobian sparse.
    shapes = [v.type.shape for v in w.scope.variables if isinstance(v.type, Type) and v.type.shape and v.type.is_fixed]
    if isinstance(result, Type) and "return" not in block(statements).text() and w.chance(0.7):
        result = result.shaped(*w.pick(shapes or [(3,)]))
    returned = result_of(w, result)
    subject = Subject(w.seed, argument.type, result, tuple(parameter.text for parameter in w.scope.parameters[1:]))
    head = f"fn {subject.function}({', '.join(parameter.text for parameter in w.scope.parameters)})"
    w.definitions.append(node(f"{head}:\n{{0}}\n    return {{1}}", block(statements), returned))
    w.definitions.append(node(subject.scalar_definition, declares=[subject.scalar]))
    return subject


def derivative_case(seed: int) -> Case:
    rng = random.Random(f"derivatives {seed}")
    has_heap = rng.random() < 0.15
    profile = Profile(
        elements=("f64",) * 9 + ("i64",),
        is_smooth=True,
        has_units=rng.random() < 0.12,
        has_inner_derivatives=rng.random() < 0.15,
        has_run_time_size=has_heap,
        has_heap=has_heap,
    )
    w = Writer(seed, rng, profile)
    subject = write_subject(w)

    def vector(name: str, count: int, flavours: tuple[Flavour, ...]) -> Input:
        type_ = F64.shaped(count)
        return Input(name, type_, tuple(values.elements(rng, name, type_, flavour) for flavour in flavours))

    ordinary = (Flavour.ORDINARY,) * len(POINTS)
    directions = [vector(name, subject.sizes[name], ordinary) for name in "uvw"]
    given = (*inputs(w, w.scope.parameters[1:], POINTS), vector("z", subject.argument.count, POINTS), *directions)
    definitions = block(w.definitions, indent="")
    # These two make a derivative differ from the slope of the function, by design.
    has_slope = not any(word in definitions.text() for word in ("stop_gradient", "rk45"))
    forms = choose_forms(rng, has_slope, is_fixed=not has_heap)
    compiled = rng.choice([form for form in forms if not form.is_difference])
    named = {f"{form.name}_{seed}": form for form in forms}
    entries = [
        Entry(name, given, block([]), (form.result(subject),), is_compiled=form == compiled)
        for name, form in named.items()
    ]
    verdict = partial(judge, named, {direction.name: direction.calls for direction in directions})
    return Case(seed, definitions, tuple(entries), frozenset({"OverflowError"}), verdict)
