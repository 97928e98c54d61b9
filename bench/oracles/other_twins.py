"""The twins of the models that are not a horizon of integrator steps. Each follows its .apsi file line by line."""

import numpy as np

from stages import Expr, Loop, Maths, Problem, near, windows, within


def robot_arm(m: Maths, n: int) -> Problem:
    joints = 6
    tilt = [0.0, 1.55, 0.02, -1.6, 1.58, -1.53]
    mass = [4.9, 6.2, 3.1, 1.6, 1.2, 0.4]
    links = [  # offset, centre, inertia
        ([0.0, 0.0, 0.33], [0.01, 0.02, -0.08], [0.031, 0.029, 0.012]),
        ([0.05, -0.02, 0.01], [0.21, 0.01, 0.04], [0.015, 0.132, 0.128]),
        ([0.42, 0.01, 0.03], [0.03, 0.17, 0.02], [0.044, 0.006, 0.042]),
        ([0.04, 0.39, 0.02], [0.01, -0.02, 0.03], [0.004, 0.003, 0.002]),
        ([0.01, -0.02, 0.09], [0.01, 0.04, -0.01], [0.003, 0.002, 0.003]),
        ([0.02, 0.08, 0.01], [0.01, 0.01, 0.05], [0.001, 0.001, 0.0005]),
    ]
    offset, centre, inertia = ([*map(m.DM, column)] for column in zip(*links, strict=True))

    def about_x(v: Expr, angle: float) -> Expr:
        c, s = float(np.cos(angle)), float(np.sin(angle))
        return m.vertcat(v[0], c * v[1] - s * v[2], s * v[1] + c * v[2])

    def about_z(v: Expr, c: Expr, s: Expr) -> Expr:
        return m.vertcat(c * v[0] - s * v[1], s * v[0] + c * v[1], v[2])

    def torques(angle: Expr, rate: Expr, acceleration: Expr, payload: Expr) -> Expr:
        def to_link(v: Expr, i: int) -> Expr:
            return about_z(about_x(v, -tilt[i]), m.cos(angle[i]), -m.sin(angle[i]))

        def to_parent(v: Expr, i: int) -> Expr:
            return about_x(about_z(v, m.cos(angle[i]), m.sin(angle[i])), tilt[i])

        force, moment = [], []
        w, dw, a = m.DM([0, 0, 0]), m.DM([0, 0, 0]), m.DM([0, 0, 9.81])
        for i in range(joints):
            a = to_link(a + m.cross(dw, offset[i]) + m.cross(w, m.cross(w, offset[i])), i)
            carried, spin = to_link(w, i), m.vertcat(0, 0, rate[i])
            dw = to_link(dw, i) + m.cross(carried, spin) + m.vertcat(0, 0, acceleration[i])
            w = carried + spin
            force.append(mass[i] * (a + m.cross(dw, centre[i]) + m.cross(w, m.cross(w, centre[i]))))
            moment.append(inertia[i] * dw + m.cross(w, inertia[i] * w) + m.cross(centre[i], force[i]))
        force[-1] += payload * a
        for i in range(joints - 1, 0, -1):
            passed = to_parent(force[i], i)
            force[i - 1] += passed
            moment[i - 1] += to_parent(moment[i], i) + m.cross(offset[i], passed)
        return m.vertcat(*(each[2] for each in moment))

    def knot(v: Expr, q: Expr) -> tuple[Expr, Expr]:
        return m.sumsqr(v[:6] - q[1:]) + 0.01 * m.sumsqr(v[12:]), torques(v[:6], v[6:12], v[12:], q[0])

    def defect(v: Expr, dt: Expr) -> tuple[Expr, Expr]:
        return 0, v[:12] + dt[0] * v[6:18] - v[18:]

    return Problem(
        [
            Loop(knot, windows(n, (0, 18, 18)), windows(n, (1, 0, 7))),
            Loop(defect, windows(n - 1, (0, 18, 30)), windows(n - 1, (0, 0, 1))),
        ],
        z=(within(3) * joints + within(2) * joints + within(8) * joints) * n,
        p=near(0.05, 2.0) + within(3) * joints,
    )


def power_flow(m: Maths, b: int) -> Problem:
    ring = [(i, (i + 1) % b) for i in range(b)]
    ends = np.array(ring + [(2 * i, (2 * i + 2 + i * i % 37 % (b - 2)) % b) for i in range(b // 2)])

    def line(v: Expr, q: Expr) -> tuple[Expr, Expr]:
        product, cos, sin = v[0] * v[2], m.cos(v[1] - v[3]), m.sin(v[1] - v[3])

        def flow(voltage: Expr, sin: Expr) -> Expr:
            return m.vertcat(
                q[0] * voltage**2 - product * (q[0] * cos + q[1] * sin),
                -(q[1] + 0.5 * q[2]) * voltage**2 - product * (q[0] * sin - q[1] * cos),
            )

        return 0, m.vertcat(flow(v[0], sin), flow(v[2], -sin))

    def bus(generation: Expr, demand: Expr) -> tuple[Expr, Expr]:
        return 0.11 * generation[0] ** 2 + 5 * generation[0], demand - generation

    voltages, pairs = windows(b, (0, 4, 2)), windows(b, (0, 2, 2))
    lines = windows(len(ends), (2 * b, 3, 3))
    return Problem(
        [
            Loop(bus, windows(b, (2, 4, 2)), pairs),
            Loop(line, voltages[ends].reshape(-1, 4), lines, adds_to=pairs[ends].reshape(-1, 4)),
        ],
        z=[(0.95, 1.05), *within(0.3), (0.0, 2.0), *within(1)] * b,
        p=[(0.0, 1.5), *within(0.5)] * b + [(1.0, 5.0), (-20.0, -5.0), (0.0, 0.1)] * len(ends),
    )


def bundle(m: Maths, points: int) -> Problem:
    cameras, k = 12, np.arange(3 * points)
    point = k // 3
    camera = (point * point % 31 + (k % 3) * (1 + point % 4)) % cameras

    def rotate(rotation: Expr, v: Expr) -> Expr:
        angle = m.norm_2(rotation)
        axis = rotation / angle
        return m.cos(angle) * v + m.sin(angle) * m.cross(axis, v) + (1 - m.cos(angle)) * m.dot(axis, v) * axis

    def sighting(v: Expr, pixel: Expr) -> tuple[Expr, Expr]:
        seen = rotate(v[:3], v[9:]) + v[3:6]
        plane = seen[:2] / seen[2]
        r2 = m.sumsqr(plane)
        return 0, v[6] * (1 + r2 * (v[7] + v[8] * r2)) * plane - pixel

    reads = np.hstack([windows(cameras, (0, 9, 9))[camera], windows(points, (9 * cameras, 3, 3))[point]])
    return Problem(
        [
            Loop(sighting, reads, windows(len(k), (0, 2, 2))),
            Loop(lambda radial, _: (m.sumsqr(radial), []), windows(cameras, (7, 9, 2)), windows(cameras, (0, 0, 0))),
        ],
        z=[(0.2, 0.8), *within(0.8, 0.8, 1, 1), (6.0, 9.0), *near(500), *within(0.1, 0.01)] * cameras
        + within(2) * (3 * points),
        p=within(300) * (2 * len(k)),
    )
