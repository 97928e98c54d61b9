"""Functions, closures, lambdas and their calls."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from .records import any_group
from .tree import Node, block, joined, node, shared
from .types import INT, PLAIN, RUN_TIME_SIZE, AnyType, Type
from .views import storage
from .writer import AnyVariable, Function, Variable, Writer, expression, statement

MOST_FUNCTIONS = 2


def enclosed(w: Writer, may_write: bool, **changes: object) -> AbstractContextManager[None]:
    """The scope of a nested function, which sees the outer variables but cannot assign them."""
    seen = [variable for variable in w.scope.variables if w.can_pass(variable.type)]
    return w.within(
        variables=tuple(replace(v, is_assignable=False, is_writable=v.is_writable and may_write) for v in seen),
        has_run_time_size=w.scope.has_run_time_size and w.profile.has_heap,
        may_write=may_write,
        is_in_loop=False,
        result=None,
        **changes,
    )


def signature(w: Writer, parameters: Sequence[AnyVariable]) -> str:
    """Leaves some of them generic."""

    def spell(parameter: AnyVariable) -> str:
        type_ = parameter.type
        if isinstance(type_, Type) and type_.is_fixed and w.chance(0.5):
            return f"{parameter.text}: {type_}"
        return parameter.text

    return ", ".join(map(spell, parameters))


def new_parameters(w: Writer, result: AnyType, may_write: bool) -> list[AnyVariable]:
    types = [result if w.chance(0.6) else w.any_type()]
    if w.chance(0.6):
        types.append(w.pick((types[0], w.any_type(), w.any_type(), any_group(w))))
    return [Variable(w.name("a"), type_, is_writable=may_write) for type_ in types]


def function_body(w: Writer, result: AnyType, has_statements: bool) -> Node:
    """All that follows the parameters."""
    if not has_statements:
        return node(" = {0}", w.expression(result))
    with w.within(nesting=w.scope.nesting + 1, result=result):
        statements = w.statements(w.rng.randint(1, 3))
        return node(":\n{0}\n    return {1}", block(statements), w.expression(result))


def define_at_top_level(w: Writer, result: AnyType) -> Function | None:
    may_write = w.scope.may_write and w.chance(0.5)
    takes_size = w.scope.has_run_time_size and w.profile.has_heap
    if not takes_size and not result.is_fixed:
        return None
    with w.at_top_level(may_write=may_write, has_run_time_size=takes_size):
        parameters = w.scope.parameters
        parameters += new_parameters(w, result, may_write)
        body = function_body(w, result, has_statements=w.can_nest() and w.chance(0.7))
    name, sizes, text = w.top_level_name("f"), "", signature(w, parameters)
    if takes_size:
        parameters.append(Variable(w.name("a"), Type("f64", (RUN_TIME_SIZE,))))
        sizes, text = f"[{RUN_TIME_SIZE}]", f"{text}, {parameters[-1].text}: {parameters[-1].type}"
    w.definitions.append(node(f"fn {name}{sizes}({text}){{0}}", body, declares=[name]))
    w.top_level_functions.append(Function(name, tuple(parameters), result, may_write))
    return w.top_level_functions[-1]


def callable_here(w: Writer) -> list[Function]:
    def fits(function: Function) -> bool:
        has_sizes = all(w.can_name(parameter.type) for parameter in function.parameters)
        return has_sizes and (w.scope.may_write or not function.may_write)

    return [function for function in [*w.top_level_functions, *w.scope.functions] if fits(function)]


def call(w: Writer, function: Function) -> Node:
    with w.within(depth=0):
        arguments = [storage(w, p.type) if p.is_writable else w.expression(p.type) for p in function.parameters]
    labels = [parameter.text for parameter in function.parameters] if w.chance(0.15) else None
    return shared(function.result, f"{function.name}({{0}})", joined(arguments, labels))


@expression(8, for_groups=True)
def call_again(w: Writer, type_: AnyType) -> Node | None:
    known = [function for function in callable_here(w) if function.result == type_]
    return call(w, w.pick(known)) if known else None


@expression(0.8, for_groups=True)
def call_new(w: Writer, type_: AnyType) -> Node | None:
    if len(w.top_level_functions) >= MOST_FUNCTIONS or w.scope.nesting >= 3:
        return None
    function = define_at_top_level(w, type_)
    return call(w, function) if function else None


@statement(1.5)
def call_for_result(w: Writer) -> Node | None:
    if not (known := callable_here(w)):
        return None
    function, name = w.pick(known), w.name("v")
    written = node(f"let {name} = {{0}}", call(w, function), declares=[name])
    w.declare(Variable(name, function.result))
    return written


@statement(1)
def closure(w: Writer) -> Node | None:
    if not w.can_nest() or w.scope.is_lanewise:
        return None
    name, may_write = w.name("g"), w.scope.may_write and w.chance(0.4)
    with enclosed(w, may_write, nesting=w.scope.nesting + 1):
        result = w.any_type()
        parameters = new_parameters(w, result, may_write)
        for parameter in parameters:
            w.declare(parameter)
        if w.chance(0.4):
            names = ", ".join(parameter.text for parameter in parameters)
            definition = node(f"let {name} = fn({names}) => {{0}}", w.expression(result), declares=[name])
        else:
            body = function_body(w, result, has_statements=w.chance(0.7))
            definition = node(f"fn {name}({signature(w, parameters)}){{0}}", body, declares=[name])
    function, variable = Function(name, tuple(parameters), result, may_write), Variable(w.name("v"), result)
    w.update(functions=(*w.scope.functions, function))
    first_use = node(f"let {variable.text} = {{0}}", call(w, function), declares=[variable.text])
    w.declare(variable)
    return block([definition, first_use], indent="")


def lambda_of(w: Writer, parameter: Type, result: Type) -> Node:
    name = w.name("a")
    with enclosed(w, may_write=False, depth=max(w.scope.depth, 1), nesting=w.scope.nesting + 1):
        w.declare(Variable(name, parameter))
        return node(f"fn({name}) => {{0}}", w.expression(result))


@expression(0.4)
def pass_lambda(w: Writer, type_: Type) -> Node | None:
    if w.scope.nesting >= 3 or not w.can_pass(type_) or w.profile.is_smooth and w.scope.depth < 1:
        return None
    name = w.top_level_name("f")
    w.definitions.append(node(f"fn {name}(step_once, start) = step_once(step_once(start))", declares=[name]))
    return shared(type_, f"{name}({{0}}, {{1}})", lambda_of(w, type_, type_), w.simple(type_))


@expression(1.5)
def recurse(w: Writer, type_: Type) -> Node | None:
    if not w.profile.has_heap or w.profile.is_smooth or w.scope.nesting >= 2 or not type_.is_fixed:
        return None
    name, state = w.top_level_name("f"), Variable(w.name("a"), type_)
    with w.at_top_level(parameters=[state], most_parameters=1, nesting=3, repeats=w.scope.repeats * 5):
        before, after = w.simple(type_, 1), w.simple(type_, 1)
    lines = [f"fn {name}(depth, {state.text}):", f"    if depth <= 0: return {state.text}"]
    lines += [f"    let inner = {name}(depth - 1, {{0}})", "    return inner if depth % 2 == 0 else {1}"]
    if type_.is_arithmetic and type_.unit == PLAIN:
        lines[-1] = "    return inner - {1}"
    w.definitions.append(node("\n".join(lines), before, after, declares=[name]))
    return shared(type_, f"{name}({{0}} % 6, {{1}})", w.simple(INT), w.simple(type_))
