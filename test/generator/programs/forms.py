"""The ways to ask for a derivative of the function f, or of the scalar g = w · f.

Each is called at the point z, with directions u and v and weights w, all flat vectors. Contracted with those that it
has not used itself, every form of one order gives the same number: w·f, w·f'v, w·f''uv or w·f'''uvv.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from .tree import Result
from .types import F64, PLAIN, AnyType, Group, shape_text, with_unit

STEP = 2.0**-13  # of finite differences
STENCIL = range(-2, 3)


def packed(type_: AnyType, vector: str) -> str:
    """The value whose numbers in SI are those of the vector."""
    if isinstance(type_, Group):
        return f"unflatten({type_.struct}, {vector})"
    forms = (f"{vector}[0]", vector, f"reshape({vector}, {shape_text(type_.shape)})")
    return with_unit(forms[min(len(type_.shape), 2)], type_.unit)


@dataclass(frozen=True)
class Subject:
    """The function that is differentiated, with respect to its first parameter."""

    seed: int
    argument: AnyType
    result: AnyType
    others: tuple[str, ...]  # the names of its other parameters

    @property
    def function(self) -> str:
        return f"f_{self.seed}"

    @property
    def scalar(self) -> str:
        return f"g_{self.seed}"

    @property
    def scalar_definition(self) -> str:
        rest = "".join(f", {name}" for name in self.others)
        return f"fn {self.scalar}(x{rest}, w) = dot(w, flatten({self.function}(x{rest})).value)"

    @property
    def sizes(self) -> dict[str, int]:
        return {"u": self.argument.count, "v": self.argument.count, "w": self.result.count}

    def spell(self, text: str) -> str:
        def point(vector: str) -> str:
            return ", ".join([packed(self.argument, vector), *self.others])

        weights = self.result if isinstance(self.result, Group) else self.result.measured(PLAIN)
        return text.format(
            f=self.function,
            g=self.scalar,
            x=point("z"),
            x_along_u=point(f"(z + k * {STEP} * u)"),
            x_along_v=point(f"(z + k * {STEP} * v)"),
            u=packed(self.argument, "u"),
            v=packed(self.argument, "v"),
            w=packed(weights, "w"),
            n=self.argument.count,
            stencil=f"for k in {STENCIL.start}..{STENCIL.stop}",
        )


@dataclass(frozen=True)
class Form:
    name: str
    order: int
    axes: str  # the vectors to contract its result with
    text: str
    is_difference: bool = False  # it gives the order below, at each point of the stencil

    def result(self, subject: Subject) -> Result:
        count = len(STENCIL) if self.is_difference else math.prod(subject.sizes[axis] for axis in self.axes)
        return Result(f"flatten({subject.spell(self.text)}).value", F64.shaped(count))


def sparse_forms(layout: str) -> Iterator[Form]:
    yield Form(f"sparse_jacobian_{layout}", 1, "wv", f'dense(sparse_jacobian({{f}}, layout="{layout}")({{x}}))')
    mirrored = "(fn(half) => half + half.T - half * eye({n}))"
    for triangle, completed in (("full", ""), ("upper", mirrored), ("lower", mirrored)):
        matrix = f'sparse_hessian({{g}}, triangle="{triangle}", layout="{layout}")({{x}}, w)'
        yield Form(f"sparse_{triangle}_{layout}", 2, "uv", f"{completed}(dense({matrix}))")


# Forward mode is the reference of each order.
FORWARD = (
    Form("value", 0, "w", "{f}({x})"),
    Form("jvp", 1, "w", "jvp({f})({x}, {v})"),
    Form("jvp_jvp", 2, "", "jvp(jvp({g}))({x}, w, {v}, {u})"),
    Form("jvp_jvp_jvp", 3, "", "jvp(jvp(jvp({g})))({x}, w, {v}, {v}, {u})"),
)
DIFFERENCES = (
    Form("differences", 1, "", "[{g}({x_along_v}, w) {stencil}]", is_difference=True),
    Form("jvp_differences", 2, "", "[jvp({g})({x_along_u}, w, {v}) {stencil}]", is_difference=True),
)
DENSE = (
    Form("value_beside_grad", 0, "", "value_and_grad({g})({x}, w)[0]"),
    Form("vjp", 1, "v", "vjp({f})({x}, {w})"),
    Form("grad", 1, "v", "grad({g})({x}, w)"),
    Form("grad_beside_value", 1, "v", "value_and_grad({g})({x}, w)[1]"),
    Form("jacobian", 1, "wv", "jacobian({f})({x})"),
    Form("hessian", 2, "uv", "hessian({g})({x}, w)"),
    Form("jvp_grad", 2, "v", "jvp(grad({g}))({x}, w, {u})"),
    Form("vjp_grad", 2, "v", "vjp(grad({g}))({x}, w, {u})"),
    Form("grad_jvp", 2, "u", "grad(jvp({g}))({x}, w, {v})"),
    Form("jacobian_grad", 2, "uv", "jacobian(grad({g}))({x}, w)"),
    Form("grad_jvp_jvp", 3, "u", "grad(jvp(jvp({g})))({x}, w, {v}, {v})"),
    Form("jvp_vjp_grad", 3, "v", "jvp(vjp(grad({g})))({x}, w, {v}, {u})"),
)
SPARSE = (
    *(form for layout in ("csc", "csr", "coo") for form in sparse_forms(layout)),
    Form("sparse_times", 1, "w", "sparse_jacobian({f})({x}) @ v"),
    Form("sparse_transposed_times", 1, "v", "sparse_jacobian({f})({x}).T @ w"),
    Form("sparse_jacobian_grad", 2, "uv", "dense(sparse_jacobian(grad({g}))({x}, w))"),
    Form("sparse_hessian_jvp", 3, "uv", "dense(sparse_hessian(jvp({g}))({x}, w, {v}))"),
)


def choose_forms(rng: random.Random, has_slope: bool, is_fixed: bool) -> list[Form]:
    """For each order tested: forward mode, a dense form, a sparse one, and finite differences."""
    orders = [1] + [order for order, share in ((0, 0.1), (2, 0.6), (3, 0.05)) if rng.random() < share]
    families = [FORWARD, DENSE, *([SPARSE] if is_fixed else []), *([DIFFERENCES] if has_slope else [])]
    choices = ([form for form in family if form.order == order] for order in orders for family in families)
    return [rng.choice(forms) for forms in choices if forms]
