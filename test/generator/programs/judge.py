"""Decides whether the forms of a derivative agree."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .forms import STEP, Form
from .tree import Results

ROUNDING = 1e-9  # how far two exact derivatives may differ, relative to the size of their terms
SMOOTHNESS = 1e-6  # likewise, two estimates by finite differences
TRUNCATION = 1e-4  # likewise, such an estimate and an exact derivative


@dataclass(frozen=True)
class Estimate:
    name: str
    value: float
    scale: float
    tolerance: float = ROUNDING


def contract(name: str, numbers: Sequence[float], vectors: Sequence[Sequence[float]]) -> Estimate:
    terms = [number * math.prod(factors) for number, factors in zip(numbers, itertools.product(*vectors), strict=True)]
    return Estimate(name, sum(terms), sum(map(abs, terms)))


def slope(name: str, samples: Sequence[float]) -> Estimate | None:
    """None unless the samples lie on a smooth curve: wherever a kink is, one of the two tests sees it."""
    far_left, left, middle, right, far_right = samples
    near, far = (right - left) / (2 * STEP), (far_right - far_left) / (4 * STEP)
    fourth_difference = (far_left - 4 * left + 6 * middle - 4 * right + far_right) / STEP
    scale = abs(near) + abs(middle) * 1e-3
    is_smooth = all(abs(error) <= SMOOTHNESS * (1 + scale) for error in (near - far, fourth_difference))
    return Estimate(name, near, scale, TRUNCATION) if is_smooth else None


def agree(estimates: Sequence[Estimate]) -> bool:
    """A nan or an infinity agrees with nothing, since the functions guard against all."""
    if not all(math.isfinite(estimate.value) for estimate in estimates):
        return False
    scale = 1 + max((estimate.scale for estimate in estimates), default=0)
    pairs = itertools.combinations(estimates, 2)
    return all(abs(a.value - b.value) <= max(a.tolerance, b.tolerance) * scale for a, b in pairs)


def judge(
    forms: Mapping[str, Form], vectors: Mapping[str, Sequence[Sequence[float]]], results: Mapping[str, Results]
) -> str | None:
    """Says how they disagree, if they do. Forms and results are by entry; vectors and results hold a row a point."""
    for point, order in itertools.product(range(min(map(len, results.values()))), range(4)):
        estimates = []
        for name in (name for name in results if forms[name].order == order):
            form, numbers = forms[name], [float(number) for number in results[name][point]]
            if not form.is_difference:
                estimates.append(contract(form.name, numbers, [vectors[axis][point] for axis in form.axes]))
            elif point == 0 and (estimate := slope(form.name, numbers)):
                estimates.append(estimate)
        if not agree(estimates):
            return f"in call {point}, " + ", ".join(f"{each.name} gives {each.value:.12g}" for each in estimates)
    return None
