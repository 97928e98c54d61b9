"""The state of the program being written, and the choice among the rules that write its parts.

A rule is a function marked @expression or @statement. It gives None where it does not apply.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeGuard, TypeVar

from . import values
from .tree import Node, block, computed, node, shared
from .types import (
    FLOATS,
    NARROW,
    PLAIN,
    RUN_TIME_SIZE,
    AnyType,
    Group,
    Shape,
    Size,
    Type,
    Unit,
    constant_text,
)
from .values import Flavour

T = TypeVar("T")
Held = TypeVar("Held", bound=AnyType, covariant=True)

UNITS: tuple[Unit, ...] = ((1, 0), (1, 0), (0, 1), (1, -1), (2, 0), (0, -1))


@dataclass(frozen=True, eq=False)
class Rule:
    write: Callable[..., Node | None]
    weight: float
    is_leaf: bool = False  # it needs no operands, so it ends the recursion
    for_groups: bool = False  # it is asked for records and tuples too
    hazard: str = ""  # it is more likely in a program that risks this error
    tests_derivatives: bool = False  # it is more likely in a smooth program


EXPRESSIONS: list[Rule] = []
STATEMENTS: list[Rule] = []


def _add_rule(rules: list[Rule], weight: float, **traits: Any) -> Callable[[T], T]:
    def add(write: Any) -> Any:
        rules.append(Rule(write, weight, **traits))
        return write

    return add


expression = partial(_add_rule, EXPRESSIONS)  # marks a function of the writer and the type that is wanted
statement = partial(_add_rule, STATEMENTS)  # marks a function of the writer


@dataclass(frozen=True)
class Profile:
    """What holds for a whole program."""

    elements: tuple[str, ...]  # of its variables; one that repeats is more likely
    is_smooth: bool = False  # its values and their derivatives stay finite, and of moderate size
    has_units: bool = False
    has_inner_derivatives: bool = False
    has_run_time_size: bool = False
    has_heap: bool = False  # its export has a size name, so it may also recurse
    hazard: str = ""  # the one kind of run-time error that it does not guard against, overflow aside


@dataclass(frozen=True)
class Variable(Generic[Held]):
    text: str  # a name, or a field such as r.a
    type: Held
    is_assignable: bool = False
    is_writable: bool = False  # its elements may be written


AnyVariable = Variable[AnyType]
Numeric = Variable[Type]  # a scalar or a tensor


def is_numeric(variable: AnyVariable) -> TypeGuard[Numeric]:
    return isinstance(variable.type, Type)


@dataclass(frozen=True)
class Counter:
    """An Int that is known to be in 0..limit."""

    name: str
    limit: Size


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[AnyVariable, ...]
    result: AnyType
    may_write: bool


@dataclass
class Scope:
    """What holds at one place in the program."""

    variables: tuple[AnyVariable, ...] = ()
    counters: tuple[Counter, ...] = ()
    functions: tuple[Function, ...] = ()
    parameters: list[AnyVariable] = field(default_factory=list)  # of the top-level function, which grow on demand
    most_parameters: int = 7
    result: AnyType | None = None  # what an early return gives
    depth: int = 2  # of the operators that an expression may still have
    nesting: int = 0  # of blocks and functions
    repeats: int = 1  # how often the place can run
    is_in_loop: bool = False
    may_write: bool = True  # whether an expression may call a function that writes to a tensor
    has_run_time_size: bool = False
    is_lanewise: bool = False  # in a loop that is meant to be widened, so scalars are wanted


class Writer:
    def __init__(self, seed: int, rng: random.Random, profile: Profile) -> None:
        self.seed = seed
        self.rng = rng
        self.profile = profile
        self.scope = Scope()
        self.definitions: list[Node] = []
        self.top_level_functions: list[Function] = []
        self.fuel = 0  # statements that may still be written
        self._names = 0
        self._weights = {rule: rule.weight * self._emphasis(rule) for rule in EXPRESSIONS + STATEMENTS}

    def _emphasis(self, rule: Rule) -> float:
        """Each program favours a few rules and all but drops others, which finds more than an even mix does."""
        if rule.hazard and rule.hazard == self.profile.hazard:
            return 8
        if rule.tests_derivatives and self.profile.is_smooth:
            return self.pick((1, 4, 8))
        return 1 if rule.is_leaf else self.pick((0.1, 1, 1, 3))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return self.rng.choice(choices)

    def risks(self, error: str) -> bool:
        """Whether to leave out a guard against that error."""
        return self.profile.hazard == error and self.chance(0.5)

    def can_pass(self, type_: AnyType) -> bool:
        """Whether a value may go through a var, a branch or a call, past which an export knows no bound on its size."""
        return type_.is_fixed or self.profile.has_heap

    def can_name(self, type_: AnyType) -> bool:
        return type_.is_fixed or self.scope.has_run_time_size

    def name(self, letter: str) -> str:
        self._names += 1
        return f"{letter}{self._names}"

    def top_level_name(self, stem: str) -> str:
        return f"{self.name(stem)}_{self.seed}"

    @contextmanager
    def at_top_level(self, **traits: Any) -> Iterator[None]:
        """The scope of a function that is called from here, but sees nothing of it."""
        outer = self.scope
        self.scope = Scope(nesting=outer.nesting + 1, repeats=outer.repeats, is_lanewise=outer.is_lanewise)
        self.update(**traits)
        yield
        self.scope = outer

    def update(self, **changes: Any) -> None:
        self.scope = Scope(**vars(self.scope) | changes)

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        """What is declared inside is forgotten after."""
        outer = self.scope
        self.update(**changes)
        yield
        self.scope = outer

    def declare(self, variable: AnyVariable) -> None:
        self.update(variables=(*self.scope.variables, variable))

    def count_with(self, counter: Counter) -> None:
        self.update(counters=(*self.scope.counters, counter))
        self.declare(Variable(counter.name, Type("i64")))

    def variables(self) -> list[AnyVariable]:
        """All in scope, and their fields."""
        found = [*self.scope.parameters, *self.scope.variables]
        for whole in found[:]:
            if isinstance(group := whole.type, Group):
                for position, type_ in enumerate(group.fields):
                    text = f"{whole.text}[{position}]" if group.is_tuple else f"{whole.text}.{group.labels[position]}"
                    found.append(Variable(text, type_, whole.is_assignable and not group.is_tuple, whole.is_writable))
        return found

    def numerics(self) -> list[Numeric]:
        return list(filter(is_numeric, self.variables()))

    def new_parameter(self, type_: Type) -> Numeric | None:
        if len(self.scope.parameters) >= self.scope.most_parameters:
            return None
        parameter = Variable(self.name("p"), type_)
        self.scope.parameters.append(parameter)
        return parameter

    def any_unit(self) -> Unit:
        return self.pick(UNITS) if self.profile.has_units and self.chance(0.5) else PLAIN

    def any_size(self) -> Size:
        if self.scope.has_run_time_size and self.chance(0.5):
            return RUN_TIME_SIZE
        is_long = self.scope.repeats <= 4 and self.chance(0.3)
        return self.pick((8, 16, 17, 19, 24, 33) if is_long else (1, 2, 3, 3, 4, 4, 5, 6))

    def any_shape(self) -> Shape:
        """Often that of a variable, so that values meet."""
        types = [variable.type for variable in (*self.scope.parameters[:1], *self.scope.variables)]
        known = [type_.shape for type_ in types if isinstance(type_, Type) and type_.shape and self.can_name(type_)]
        if known and self.scope.repeats <= 8 and self.chance(0.4):
            return self.pick(known)
        shape = [self.any_size(), *(self.rng.randint(1, 4) for _ in range(self.pick((0, 0, 0, 0, 0, 1, 1, 1, 2))))]
        self.rng.shuffle(shape)
        return tuple(shape)

    def any_type(self, shape: Shape | None = None) -> Type:
        if shape is None:
            shape = () if self.chance(0.95 if self.scope.is_lanewise else 0.45) else self.any_shape()
        element = self.pick(self.profile.elements)
        element = self.pick(NARROW) if element == "narrow" else element
        return Type(element, unit=self.any_unit() if element in FLOATS else PLAIN).shaped(*shape)

    def constant(self, type_: Type) -> Node:
        flavour = self.pick((Flavour.ORDINARY, Flavour.ROUND))
        if not self.profile.is_smooth and self.chance(0.15 if self.profile.hazard == "OverflowError" else 0.04):
            flavour = Flavour.EDGE
        value = values.number(self.rng, type_.element, flavour)
        if self.profile.is_smooth and type_.element == "i64":
            value %= 4
        return computed(type_, constant_text(type_, value))

    def _apply(self, rules: list[Rule], *arguments: AnyType) -> Node:
        weights = [self._weights[rule] for rule in rules]
        while True:
            (position,) = self.rng.choices(range(len(rules)), weights)
            if written := rules[position].write(self, *arguments):
                return written
            weights[position] = 0

    def expression(self, type_: AnyType) -> Node:
        """Of exactly that type."""
        wants_leaf = self.scope.depth <= 0 or self.chance(0.15)
        is_group = isinstance(type_, Group)
        rules = [rule for rule in EXPRESSIONS if rule.is_leaf == wants_leaf and (rule.for_groups or not is_group)]
        with self.within(depth=self.scope.depth - 1):
            return self._apply(rules, type_)

    def simple(self, type_: AnyType, depth: int = 0) -> Node:
        """A small expression that changes nothing, so a form may repeat it."""
        with self.within(depth=min(depth, self.scope.depth), may_write=False):
            return self.expression(type_)

    def read(self, variable: AnyVariable) -> Node:
        return shared(variable.type, variable.text)

    def statement(self) -> Node:
        self.fuel -= 1
        return self._apply(STATEMENTS)

    def statements(self, most: int) -> list[Node]:
        written = [self.statement()]
        while len(written) < most and self.fuel > 0:
            written.append(self.statement())
        return written

    def block(self, **changes: Any) -> Node:
        with self.within(nesting=self.scope.nesting + 1, **changes):
            return block(self.statements(self.rng.randint(1, 3)))

    def can_nest(self) -> bool:
        return self.fuel > 0 and self.scope.nesting < 3

    def settled(self, value: Node) -> Node:
        """What to store in a loop: repeated products would soon leave nothing but inf and overflow."""
        type_ = value.type
        if self.scope.repeats == 1 or not isinstance(type_, Type) or not (self.profile.is_smooth or self.chance(0.2)):
            return value
        if type_.element == "i64":
            return node("({0} % 7)", value)
        if not type_.is_float or not value.parts:
            return value
        one = constant_text(Type("f64", unit=type_.unit), 1.0)
        bound = self.pick(("clip({0}, -3 * ONE, 3 * ONE)", "clip({0}, -3 * ONE, 3 * ONE)", "(sin({0} / ONE) * ONE)"))
        form = bound.replace(" * ONE", "").replace(" / ONE", "") if type_.unit == PLAIN else bound.replace("ONE", one)
        return replace(computed(type_, form, value), type=None)
