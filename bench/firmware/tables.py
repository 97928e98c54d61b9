"""The tables that `compare` prints."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import casadi
import numpy as np

import stage_peers
from cortex_m4 import HERE, Contestant, Costs, Rows, compile_c, execute, flash_bytes
from measure import Failure, macro, run
from problems import PROBLEMS

POINTS = 16
NEWLIB = "#include <math.h>\nint oracle(const float** arg, float** res) {{ float x = *arg[0]; {} return 0; }}"

Row = Sequence[object]


def build(scalyc: str, model: str, folder: Path, *options: str) -> Path:
    run(scalyc, HERE / f"{model}.apsi", "--cpu", "cortex-m4", "--float", "f32", *options, "-o", folder / "ours.o")
    return folder / "ours.o"


def our_jacobian(scalyc: str, model: str, folder: Path) -> Contestant:
    header = build(scalyc, model, folder).with_suffix(".h")
    starts, rows = (
        np.fromstring(table, int, sep=",") for table in re.findall(r"_csc_.* = \{([^}]*)", header.read_text())
    )
    width = len(starts) - 1
    places = (rows * width + np.repeat(np.arange(width), np.diff(starts))).tolist()
    return Contestant("scalyc", folder / "ours.o", macro(header, "oracle_SZ_W"), places)


def checked_costs(contestant: Contestant, points: Rows, first_input: int, expected: Rows) -> Costs:
    costs, results = execute(contestant, points, first_input)
    found = np.zeros_like(expected)
    found[:, contestant.places] = results
    if not np.all(np.abs(found - expected) <= 1e-3 * np.abs(expected).max(axis=0) + 1e-6 * np.abs(expected).max()):
        raise Failure(f"{contestant.name} gives wrong values")
    return costs


def race(scalyc: str, model: str, folder: Path) -> Iterator[Row]:
    twin = PROBLEMS[model].twin
    stage: stage_peers.Stage = lambda maths: twin(maths, 1).loops[1]  # noqa: E731
    problem, loop, reference = twin(casadi, 1), stage(casadi), stage_peers.casadi_jacobian(stage)
    low, high = np.vstack([np.array(problem.z)[loop.z[0]], np.array(problem.p)[loop.p[0]]]).T
    points = np.random.default_rng(0).uniform(low, high, (POINTS, len(low))).astype(np.float32)
    split = loop.z.shape[1]
    expected = np.array([reference(x[:split], x[split:]).full().ravel() for x in points.astype(float)])

    peers = []
    for peer in stage_peers.forms(stage, folder):
        peers.append(costs := checked_costs(peer, points, split, expected))
        yield model, peer.name, costs.flash, f"{costs.instructions:.0f}", costs.memory
    ours = our_jacobian(scalyc, model, folder)
    figures = vars(checked_costs(ours, points, split, expected)).items()
    yield model, ours.name, *(f"{x:.0f} ({x / min(vars(p)[cost] for p in peers):.2f})" for cost, x in figures)


def stage_table(scalyc: str, folder: Path) -> Iterator[Row]:
    yield "Stage's Jacobian", "From", "Flash", "Instructions", "Stack and workspace"
    for model in ("race_car", "quadrotor"):
        yield from race(scalyc, model, folder)


def trigonometry_table(scalyc: str, folder: Path) -> Iterator[Row]:
    limits = (0.75, 3.14, 200, 1e4)
    yield "Functions", "From", "Flash", "Stack", *(f"Instructions, to {limit:g}" for limit in limits)
    for names in (["sin", "cos"], ["sin"]):
        calls = "".join(f"res[0][{k}] = {name}f(x);" for k, name in enumerate(names))
        newlib, ours = compile_c(NEWLIB.format(calls), folder / "newlib.o"), build(scalyc, "_".join(names), folder)
        for source, object_file in (("newlib", newlib), ("scalyc", ours)):
            contestant, costs = Contestant(source, object_file, 0, range(len(names))), []
            for limit in limits:
                x = np.linspace(-limit, limit, 4 * POINTS, dtype=np.float32)[:, None]
                costs.append(checked_costs(contestant, x, 1, np.hstack([getattr(np, name)(x) for name in names])))
            counts = (f"{cost.instructions:.0f}" for cost in costs)
            yield " and ".join(names), source, costs[0].flash, max(cost.memory for cost in costs), *counts


def small_table(scalyc: str, folder: Path) -> Iterator[Row]:
    yield "Four stages' values and Jacobian", "Bytes of the object"
    for options in (["--vector-libm", "none", "--fast"], ["--vector-libm", "none"], []):
        yield " ".join(["scalyc", *options]), flash_bytes(build(scalyc, "four_stages", folder, *options))


TABLES = {"stages": stage_table, "trigonometry": trigonometry_table, "small": small_table}
