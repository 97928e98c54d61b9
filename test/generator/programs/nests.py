"""Loop nests over tensors that are long enough to be widened, tiled and rid of their checks."""

import random
from dataclasses import dataclass, field

from .tree import Case, Entry, Input, Node, Result, block, node
from .types import F64, INT, LARGEST_RUN_TIME_SIZE
from .values import SIZE_NAME

# Each vector is a window of one of two stores, at an offset that a call chooses, so they may overlap.
VECTORS, MATRICES = "xyz", "abc"
SLACK = 4  # elements past n in a vector


# These go in series, which is quick to compile. The digest doubles any difference, down to the last bit.
HELPERS = """fn mixed_{seed}(x: f64) = x * 2.3 - ((x * 2.3 + 6755399441055744.0) - 6755399441055744.0)
fn noise_{seed}(count: Int, start: f64):
    let values = zeros(count, dtype={width})
    var state = start
    for i in 0..count:
        state = mixed_{seed}(state + 0.1)
        values[i] = 2 * state
    return values
fn digest_{seed}(values) -> f64:
    var state = f64(0.0)
    for value in flatten(values): state = mixed_{seed}(state + value)
    return state"""


@dataclass
class Nest:
    rng: random.Random
    is_risky: bool  # its indices may leave their tensors, and its Ints overflow
    indices: list[str] = field(default_factory=list)
    floats: list[str] = field(default_factory=list)
    names: int = 0

    def pick(self, *choices: str) -> str:
        return self.rng.choice(choices)

    def name(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    def index(self, slack: int = 0) -> str:
        i, other = self.rng.choice(self.indices[-1:] * 2 + self.indices), self.rng.choice(self.indices)
        unusual = [
            f"n - 1 - {i}",
            f"{i} - 1",
            f"{i} // 2",
            f"{i} - {other}",
            "0",
            "-1",
            f"w[{i}]",
            f"min({i} + 1, n - 1)",
        ]
        unusual += [f"{i} + {self.rng.randint(1, slack)}"] * 4 if slack else []
        unusual += [f"{i} + shift", f"2 * {i}", f"{i} + {other}"] if self.is_risky else []
        return i if self.rng.random() < 0.7 else self.pick(*unusual)

    def element(self) -> str:
        if self.rng.random() < 0.6:
            return f"{self.pick(*VECTORS)}[{self.index(SLACK)}]"
        return f"{self.pick(*MATRICES)}[{self.index()}, {self.index()}]"

    def number(self, depth: int = 2) -> str:
        if depth == 0 or self.rng.random() < 0.25:
            return self.pick(self.element(), self.element(), "0.75", f"0.01 * {self.indices[-1]}", *self.floats[-2:])
        form = self.pick(
            "({} + {})", "({} - {})", "0.5 * {} * {}", "min({}, {})", "{} / (2.0 + abs({}))", "sin({} + {})"
        )
        return form.format(self.number(depth - 1), self.number(depth - 1))

    def integer(self) -> str:
        i = self.rng.choice(self.indices)
        forms = [i, f"w[{i}]", f"w[{i}] * {i}", f"{i} % 3", f"({i} + 5) // (w[{i}] + 1)", f"({self.condition()})"]
        power, operator = self.pick("3", "46", "47"), self.pick("%", "//")
        forms.append(f"({i} - 9) * 2 ** {power} {operator} ({self.pick('7', f'2 * {i} - 21', 'n')})")
        return self.pick(*forms, *([f"{i} * shift * 2 ** 56", f"7 // w[{i}]"] if self.is_risky else []))

    def condition(self) -> str:
        i = self.rng.choice(self.indices)
        return self.pick(f"{self.number(1)} < {self.number(0)}", f"flags[{i}]", f"{i} > shift", f"w[{i}] % 2 == 0")

    def body(self, depth: int) -> Node:
        known = len(self.floats)
        lines = [self.statement(depth) for _ in range(self.rng.choice((1, 1, 2, 3)))]
        del self.floats[known:]
        return block(lines)

    def loop(self, depth: int) -> Node:
        ranges = ["0..n"] * 6 + ["1..n - 1", "shift..n", "range(n - 1, -1, -1)", "range(shift, n, 2)"]
        for outer in self.indices:
            ranges += [f"0..{outer}", f"{outer} + 1..n", f"0..w[{outer}]", "0..3"]
        head = f"{self.pick(*[''] * 5, 'parallel ')}for {(index := self.name('i'))} in {self.pick(*ranges)}:"
        self.indices.append(index)
        inside = self.body(depth + 1)
        self.indices.pop()
        return node(f"{head}\n{{0}}", inside)

    def gathered(self, depth: int) -> Node:
        total, count = self.name("t"), self.name("c")
        start = f"var {total} = {self.number(0)}"
        if self.rng.random() < 0.5 and len(self.indices) < 2:
            head = f"for {count} in {self.pick('0..n', '0..n', f'0..{self.indices[-1]}')}:"
            self.indices.append(count)
            stop = self.pick("", "", f"\n    if {self.condition()}: break")
            text = f"{start}\n{head}\n    {total} += {self.number()}{stop}"
            self.indices.pop()
        else:
            head = f"var {count} = 0\nwhile {count} < 5 and {total} < {self.number(0)}:"
            text = f"{start}\n{head}\n    {total} += abs({self.number(1)})\n    {count} += 1\ntally += {count}"
        self.floats.append(total)
        return node(f"{text}\n{{0}}", self.statement(depth + 1), declares=[total, count])

    def statement(self, depth: int) -> Node:
        i, chance = self.indices[-1], self.rng.random()
        if depth < 3 and chance < 0.2 and len(self.indices) < 2:
            return self.loop(depth)
        if depth < 3 and chance < 0.35:
            return self.gathered(depth)
        if depth < 3 and chance < 0.5:
            otherwise = "\nelse:\n{1}" if self.rng.random() < 0.3 else ""
            return node(f"if {self.condition()}:\n{{0}}{otherwise}", self.body(depth + 1), self.body(3))
        store = f"{self.element()} {self.pick('=', '=', '+=', '-=')} {self.number()}"
        others = (
            f"total += {self.number()}",
            f"total = max(total, {self.number()})",
            f"tally {self.pick('+=', '-=')} {self.integer()}",
            f"counts[{self.index()}] {self.pick('=', '+=')} {self.integer()}",
            f"counts[{i}] = {self.pick('min', 'max')}({self.integer()}, counts[{i} - 1] + {self.pick('1', '-2')})",
            f"state = (state * 48271 + {self.pick('0', i)}) % 65537\nx[{i}] = sin(state * y[{i}])",
            f"phase = {self.pick('0.9', 'z[0]')} * phase + 0.01\ntotal += exp(phase * x[{i}])",
            f"x[{i} + shift % 5] = 0.5 * x[{i} + {self.rng.randint(0, SLACK)}] + 0.1",
            f"if {i} >= 3 * shift: y[{i}] = 0.5 * y[{i} - 3 * shift] + y[{i}] / 3",
            f"flags[{self.index()}] = {self.condition()}",
            f"if {i} + {SLACK + 1} < len(x): y[{i}] = x[{i} + {SLACK + 1}]",
        )
        return node(self.pick(*[store] * 7, *others))

    def product(self) -> Node:
        result, left, right = self.rng.sample(MATRICES, 3) if self.rng.random() < 0.85 else "aab"
        left += self.pick("[i, k]", "[i, k]", "[k, i]")
        right += self.pick("[k, j]", "[k, j]", "[j, k]")
        term = self.pick(f"{left} * {right}", f"({left} - {right}) ** 2", f"{left} * {right} * x[j] - y[k]")
        heads = {index: f"for {index} in {self.pick('0..n', '0..n', '1..n - 2', 'shift..n')}:" for index in "ijk"}
        form = self.rng.randrange(3)
        if form == 0:
            return node(f"a[:] = 0.1 * ({self.pick('a', 'b', 'c.T')} @ {self.pick('b', 'c', 'c.T')})")
        if form == 1:
            first, second, third = self.rng.sample(list(heads.values()), 3)
            return node(f"{first}\n    {second}\n        {third}\n            {result}[i, j] += 0.01 * ({term})")
        first, second = self.rng.sample([heads["i"], heads["j"]], 2)
        start = self.pick("0.0", f"{result}[i, j]", "z[j]")
        end = self.pick("t", "t", "t / n")
        inner = f"var t = {start}\n{heads['k']}\n    t += 0.01 * ({term})\n{result}[i, j] = {end}"
        return node(f"{first}\n    {second}\n{{0}}", block([node(inner)], indent=" " * 8))


def nest_case(seed: int) -> Case:
    rng = random.Random(f"nest {seed}")
    nest, width = Nest(rng, is_risky=rng.random() < 0.2), rng.choice(("f64", "f64", "f32"))
    size = rng.choice((f"{SIZE_NAME} * 2 + 1", f"{SIZE_NAME} + 24", "19", "40"))
    lines = [
        f"let n = {size}",
        f"let store = noise_{seed}(4 * n + 40 + 3 * n * n, 0.3)",
        "let stores = reshape(store[: 4 * n + 40], (2, 2 * n + 20))",
    ]
    for name in VECTORS:
        start = rng.choice(("0", "shift", f"n + {SLACK}", f"n + {SLACK} + shift"))
        window = f"stores[{rng.randrange(2)}, {start} : {start} + n + {SLACK}]"
        lines.append(f"let {name} = {rng.choice((window, f'copy({window})'))}")
    for position, name in enumerate(MATRICES):
        start = f"4 * n + 40 + {position} * n * n"
        elements = rng.choice((f"store[{start} : {start} + n * n]", f"noise_{seed}(n * n, 0.{position + 5})"))
        lines.append(f"let {name} = reshape({elements}, (n, n))")
    lines += [
        f"let w = astype(arange(n) * 7 % n, {rng.choice(('i64', 'i32', 'uint8'))})",
        "let counts = arange(n) * 5 % 11",
        "let flags = arange(n) % 3 != 1",
        "var total = f64(0.0)",
        "var tally = 0",
        "var state, phase = 1 + shift, 0.5",
    ]
    nests = [nest.product() if rng.random() < 0.15 else nest.loop(0) for _ in range(rng.randint(1, 2))]
    results = (
        *(Result(f"digest_{seed}({name})", F64) for name in ("store", *VECTORS, *MATRICES, "counts", "flags")),
        Result("total + phase + state", F64),
        Result("tally", INT),
    )
    inputs = (
        Input(SIZE_NAME, INT, ((rng.randint(0, 8),), (rng.randint(9, LARGEST_RUN_TIME_SIZE),), (16,))),
        Input("shift", INT, ((0,), (rng.randint(0, 3),), (rng.randint(1, 9),))),
    )
    entry = Entry(f"run_{seed}", inputs, block([node("\n".join(lines)), *nests]), results)
    errors = {"IndexError", "OverflowError", "ZeroDivisionError"} if nest.is_risky else {"IndexError"}
    return Case(seed, block([node(HELPERS.format(seed=seed, width=width))], indent=""), (entry,), frozenset(errors))
