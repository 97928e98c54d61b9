"""Records and tuples. Their fields are read and assigned like any variable."""

from .tree import Node, computed, node
from .types import F64, PLAIN, AnyType, Group, Type
from .views import group_of
from .writer import Variable, Writer, expression, statement


def declare_struct(w: Writer, fields: tuple[Type, ...]) -> Group:
    group = Group(fields, struct=w.top_level_name("S"))
    lines = [f"    {label}: {field}" for label, field in zip(group.labels, fields, strict=True)]
    w.definitions.append(node("\n".join([f"struct {group.struct}:", *lines]), declares=[group.struct]))
    return group


def vector_fields(w: Writer, has_units: bool = True) -> tuple[Type, ...]:
    shapes = [w.pick(((), (), (2,), (3,))) for _ in range(w.rng.randint(2, 3))]
    return tuple(Type("f64", shape, w.any_unit() if has_units else PLAIN) for shape in shapes)


def any_group(w: Writer) -> Group:
    known = [variable.type for variable in w.variables() if isinstance(variable.type, Group)]
    if known and w.chance(0.5):
        return w.pick(known)
    fields = vector_fields(w) if w.chance(0.5) else tuple(w.any_type() for _ in range(w.rng.randint(2, 3)))
    if Group(fields).is_fixed and w.chance(0.3):
        return declare_struct(w, fields)
    return Group(fields, is_tuple=w.chance(0.3))


@expression(4, for_groups=True)
def construct(w: Writer, type_: AnyType) -> Node | None:
    return group_of(type_, [w.expression(field) for field in type_.fields]) if isinstance(type_, Group) else None


@expression(1, is_leaf=True, for_groups=True)
def construct_from_leaves(w: Writer, type_: AnyType) -> Node | None:
    return construct(w, type_)


@expression(8, for_groups=True)
def record_arithmetic(w: Writer, type_: AnyType) -> Node | None:
    if not isinstance(type_, Group) or not type_.is_vector:
        return None
    if w.profile.is_smooth and w.scope.repeats > 1:
        return computed(type_, "(0.5 * {0} - {1} / 4)", w.simple(type_), w.simple(type_))
    form = w.pick(("({0} + {2} * {1})", "({0} * {2} - {1})", "(-{0} + {1} * {2})"))
    return computed(type_, form, w.expression(type_), w.simple(type_), w.simple(F64))


@expression(2, for_groups=True)
def unflatten(w: Writer, type_: AnyType) -> Node | None:
    if not isinstance(type_, Group) or not type_.struct or not type_.is_vector:
        return None
    return computed(type_, f"unflatten({type_.struct}, {{0}})", w.expression(F64.shaped(type_.count)))


@statement(2)
def take_apart(w: Writer) -> Node | None:
    groups = [variable.type for variable in w.variables() if isinstance(variable.type, Group)]
    if not groups or not ((group := w.pick(groups)).is_tuple or group.is_vector and group.is_fixed):
        return None
    value = w.expression(group)
    types = group.fields if group.is_tuple else [F64.shaped(group.count)]
    names = [w.name("v") for _ in types]
    for name, type_ in zip(names, types, strict=True):
        w.declare(Variable(name, type_))
    return node(f"let {', '.join(names)} = {'{0}' if group.is_tuple else 'flatten({0})'}", value, declares=names)
