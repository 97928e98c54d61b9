"""Programs that use the whole language but derivatives."""

import random

from . import values
from .statements import declare_state
from .tree import Case, Entry, Input, Node, Result, block, node
from .types import INT, LARGEST_RUN_TIME_SIZE, RUN_TIME_SIZE, Type, without_unit
from .values import Flavour
from .writer import AnyVariable, Numeric, Profile, Variable, Writer, is_numeric

HAZARDS = {
    "IndexError": 4,
    "OverflowError": 2,
    "ZeroDivisionError": 2,
    "ValueError": 2,
    "ShapeError": 1,
    "AssertionError": 1,
}
ELEMENT_MIXES = (
    ("f64", "f64", "f64", "f64", "i64"),
    ("f64", "f64", "f64", "f32", "f32", "i64", "i64", "bool", "narrow"),
    ("f32", "f32", "f32", "f32", "f64", "i64"),
    ("i64", "i64", "i64", "narrow", "narrow", "bool", "f64"),
)
# An error ends the calls, so those most likely to raise one come last.
CALLS = (Flavour.ORDINARY, Flavour.ROUND, Flavour.FLOAT_EDGE, Flavour.EDGE)
MOST_RESULTS = 5


def start_sizes(w: Writer) -> list[Node]:
    """Takes the run-time size, if there is one. With no heap, an export must show how large that can get."""
    if not w.profile.has_run_time_size:
        return []
    name = values.SIZE_NAME if w.profile.has_heap else values.LENGTH
    w.scope.parameters.append(Variable(name, INT))
    size = name if w.profile.has_heap else f"clip({name}, 0, {LARGEST_RUN_TIME_SIZE})"
    w.update(has_run_time_size=True)
    return [node(f"let {RUN_TIME_SIZE} = {size}", declares=[RUN_TIME_SIZE])]


def write_statements(w: Writer, count: int) -> list[Node]:
    lines = start_sizes(w)
    for shape in ((), w.any_shape()):
        type_ = w.any_type(shape).of("f64") if w.profile.is_smooth else w.any_type(shape)
        lines.append(declare_state(w, type_, is_assignable=not shape or w.chance(0.3)))
    w.fuel = count
    return lines + w.statements(count)


def inputs(w: Writer, parameters: list[AnyVariable], calls: tuple[Flavour, ...]) -> tuple[Input, ...]:
    def fill(parameter: Numeric) -> Input:
        name, type_ = parameter.text, parameter.type
        return Input(name, type_, tuple(values.elements(w.rng, name, type_, flavour) for flavour in calls))

    return tuple(map(fill, filter(is_numeric, parameters)))


def observed(w: Writer, variable: Numeric) -> Result:
    """As a result: in no unit and, with no heap, of fixed size."""
    type_ = variable.type
    plain = Type(type_.element, type_.shape)
    text = without_unit(variable.text, type_.unit)
    if type_.is_fixed or w.profile.has_heap:
        return Result(text, plain)
    return Result(f"sum({text})", Type(type_.element if type_.is_float else "i64"))


def language_case(seed: int) -> Case:
    rng = random.Random(f"language {seed}")
    has_heap = rng.random() < 0.12
    profile = Profile(
        elements=rng.choice(ELEMENT_MIXES),
        has_units=rng.random() < 0.15,
        has_run_time_size=has_heap or rng.random() < 0.15,
        has_heap=has_heap,
        hazard=rng.choices(list(HAZARDS), list(HAZARDS.values()))[0] if rng.random() < 0.35 else "",
    )
    w = Writer(seed, rng, profile)
    body = block(write_statements(w, rng.randint(2, 5)))
    declared = [v for v in w.numerics() if v not in w.scope.parameters]
    declared.sort(key=lambda variable: not (variable.is_assignable or variable.is_writable))
    results = tuple(observed(w, variable) for variable in declared[:MOST_RESULTS])
    entry = Entry(f"run_{seed}", inputs(w, w.scope.parameters, CALLS), body, results)
    errors = {"OverflowError", profile.hazard or "OverflowError"}
    if profile.hazard == "OverflowError":
        errors.add("ValueError")  # an unguarded int(x) may meet a nan too
    return Case(seed, block(w.definitions, indent=""), (entry,), frozenset(errors))
