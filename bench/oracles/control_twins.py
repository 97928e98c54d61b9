"""The twins of the five control problems. Each follows its .apsi file line by line."""

from itertools import combinations, pairwise

import numpy as np

from stages import Expr, Loop, Maths, Problem, biases, near, once, rk4, starts_at, weights, windows, within


def race_car(m: Maths, n: int) -> Problem:
    half_length, half_width = 1.4, 0.75

    def slope(x: Expr, u: Expr, car: Expr) -> Expr:
        heading, speed = x[2], x[3]
        slip = 0.5 * u[1]
        forward = speed * m.cos(slip)
        resistance = (car[4] + car[5] * forward + car[6] * forward**2) * m.tanh(10 * forward)
        return m.vertcat(
            speed * m.cos(heading + slip),
            speed * m.sin(heading + slip),
            speed * m.sin(slip) / (0.5 * car[1]),
            (car[3] * u[0] - resistance) / car[2],
        )

    def tracking(x: Expr, target: Expr) -> tuple[Expr, Expr]:
        d = x - target
        along = m.cos(target[2]) * d[0] + m.sin(target[2]) * d[1]
        across = m.cos(target[2]) * d[1] - m.sin(target[2]) * d[0]
        nose, side = across + half_length * m.sin(d[2]), half_width * m.cos(d[2])
        return 2 * along**2 + 10 * across**2 + 5 * d[2] ** 2 + d[3] ** 2, m.vertcat(nose + side, nose - side)

    def stage(v: Expr, q: Expr) -> tuple[Expr, Expr]:
        x, u, car = v[:4], v[4:6], q[:7]
        error, corners = tracking(x, q[7:])
        defect = rk4(lambda s: slope(s, u, car), x, car[0]) - v[6:]
        return error + 1e-4 * u[0] ** 2 + 3 * u[1] ** 2, m.vertcat(corners, defect)

    def end(x: Expr, target: Expr) -> tuple[Expr, Expr]:
        error, corners = tracking(x, target)
        return 10 * error, corners

    state = [*within(20, 20, 3), (1.0, 12.0)]
    return Problem(
        [
            Loop(starts_at, once((0, 4)), once((7, 4))),
            Loop(stage, windows(n, (0, 6, 10)), windows(n, (0, 0, 7), (7, 4, 4))),
            Loop(end, once((6 * n, 4)), once((7 + 4 * n, 4))),
        ],
        z=(state + within(500, 0.5)) * n + state,
        p=near(0.05, 1.57, 230, 4.95, 297, 16.7, 0.68) + state * (n + 1),
    )


def quadrotor(m: Maths, n: int) -> Problem:
    dt, mass, gravity, arm, twist, drag = 0.05, 0.85, 9.81, 0.12, 0.016, 0.2
    inertia = m.DM([0.0025, 0.0021, 0.0043])

    def slope(x: Expr, u: Expr) -> Expr:
        q, v, w = x[3:7], x[7:10], x[10:13]
        up = m.vertcat(
            2 * (q[1] * q[3] + q[0] * q[2]), 2 * (q[2] * q[3] - q[0] * q[1]), 1 - 2 * (q[1] ** 2 + q[2] ** 2)
        )
        torque = m.vertcat(
            arm * (u[0] - u[1] - u[2] + u[3]), arm * (u[2] + u[3] - u[0] - u[1]), twist * (u[0] - u[1] + u[2] - u[3])
        )
        turning = 0.5 * m.vertcat(-m.dot(q[1:4], w), q[0] * w + m.cross(q[1:4], w))
        acceleration = m.sum1(u) / mass * up - drag * v - m.DM([0, 0, gravity])
        return m.vertcat(v, turning, acceleration, (torque - m.cross(w, inertia * w)) / inertia)

    def error(x: Expr, goal: Expr) -> Expr:
        return 10 * m.sumsqr(x[:3] - goal) + 5 * m.sumsqr(x[4:7]) + m.sumsqr(x[7:10]) + 0.1 * m.sumsqr(x[10:13])

    def stage(v: Expr, goal: Expr) -> tuple[Expr, Expr]:
        x, u = v[:13], v[13:17]
        return error(x, goal) + 0.5 * m.sumsqr(u - mass * gravity / 4), rk4(lambda s: slope(s, u), x, dt) - v[17:]

    state = [*within(3, 3, 3), (0.8, 1.0), *within(0.3, 0.3, 0.3, 2, 2, 2, 2, 2, 2)]
    return Problem(
        [
            Loop(starts_at, once((0, 13)), once((0, 13))),
            Loop(stage, windows(n, (0, 17, 30)), windows(n, (13, 0, 3))),
            Loop(lambda x, goal: (10 * error(x, goal), []), once((17 * n, 13)), once((13, 3))),
        ],
        z=(state + [(1.5, 2.5)] * 4) * n + state,
        p=state + within(3, 3, 3),
    )


def chain(m: Maths, masses: int) -> Problem:
    n, free = 40, masses - 2
    positions = 3 * (free + 1)
    nx = positions + 3 * free
    nz = nx + 3
    goal = m.DM([0.75, 0, 0])

    def slope(x: Expr, u: Expr, physics: Expr) -> Expr:
        places = [m.DM([0, 0, 0]), *(x[i : i + 3] for i in range(0, positions, 3))]
        links = [after - before for before, after in pairwise(places)]
        pull = [physics[2] / physics[1] * (1 - physics[3] / m.norm_2(link)) * link for link in links]
        weight = m.vertcat(0, 0, physics[4])
        return m.vertcat(x[positions:], u, *(pull[i + 1] - pull[i] - weight for i in range(free)))

    def miss(x: Expr) -> Expr:
        return m.sumsqr(x[positions - 3 : positions] - goal)

    def stage(v: Expr, physics: Expr) -> tuple[Expr, Expr]:
        x, u = v[:nx], v[nx:nz]
        cost = (1.25 * miss(x) + 12.5 * m.sumsqr(x[positions:]) + 0.05 * m.sumsqr(u)) / n
        return cost, rk4(lambda s: slope(s, u, physics), x, physics[0]) - v[nz:]

    state = [r for i in range(1, masses) for r in [(0.3 * i - 0.05, 0.3 * i + 0.05), *within(0.05, 0.05)]]
    state += within(0.2) * (3 * free)
    return Problem(
        [
            Loop(starts_at, once((0, nx)), once((5, nx))),
            Loop(stage, windows(n, (0, nz, nz + nx)), windows(n, (0, 0, 5))),
            Loop(lambda x, _: (5 * miss(x), []), once((nz * n, nx)), once((0, 0))),
        ],
        z=(state + within(0.5, 0.5, 0.5)) * n + state,
        p=near(0.2, 0.033, 1.0, 0.033, 9.81) + state,
    )


def neural(m: Maths, n: int) -> Problem:
    width, dt = 32, 0.02
    inputs, slack = 4 * (n + 1), 5 * n + 4
    w1, w2, w3 = map(m.DM, (weights(width, 9, 1), weights(width, width, 2), weights(2, width, 3)))
    b1, b2, b3 = map(m.DM, (biases(width, 1), biases(width, 2), biases(2, 3)))

    def sigmoid(a: Expr) -> Expr:
        return 1 / (1 + m.exp(-a))

    def advance(x: Expr, torque: Expr, latent: Expr) -> Expr:
        features = m.vertcat(m.sin(x[0]), m.cos(x[0]), 0.1 * x[2:4], 20 * torque, latent)
        hidden = sigmoid(w2 @ sigmoid(w1 @ features + b1) + b2)
        change = 10 * (w3 @ hidden + b3)
        return x + m.vertcat(dt * (x[2:4] + 0.5 * change), change)

    def error(x: Expr) -> Expr:
        return 10 * m.sin(0.5 * x[0]) ** 2 + 1.5 * x[1] ** 2 + 0.005 * x[2] ** 2 + 0.01 * x[3] ** 2

    def stage(v: Expr, latent: Expr) -> tuple[Expr, Expr]:
        x, after, torque = v[:4], v[4:8], v[8]
        cost = error(x) + torque**2 + 0.1 * m.sumsqr(after[2:4] - x[2:4])
        return cost, advance(x, torque, latent) - after

    def arm_limits(v: Expr, _: Expr) -> tuple[Expr, Expr]:
        return 0, m.vertcat(v[0] + v[1], v[0] - v[1])

    def end(v: Expr, _: Expr) -> tuple[Expr, Expr]:
        return 20 * error(v[:4]) + 500 * (v[4] ** 2 + v[4]), []

    state = within(3, 2, 10, 10)
    return Problem(
        [
            Loop(starts_at, once((0, 4)), once((0, 4))),
            Loop(stage, windows(n, (0, 4, 8), (inputs, 1, 1)), windows(n, (4, 0, 4)), matrices=True),
            Loop(arm_limits, windows(n + 1, (1, 4, 1), (slack, 0, 1)), windows(n + 1, (0, 0, 0))),
            Loop(end, once((4 * n, 4), (slack, 1)), once((0, 0))),
        ],
        z=state * (n + 1) + within(0.05) * n + [(0.0, 1.0)],
        p=state + within(2, 2, 2, 2),
    )


def safety_filter(m: Maths, c: int) -> Problem:
    dt, wheelbase, radius, arena, keep = 0.1, 1.2, 2.28, 12.0, 0.8
    w1, w2, w3 = map(m.DM, (weights(256, 6, 1), weights(128, 256, 2), weights(3, 128, 3)))
    b1, b2, b3 = map(m.DM, (biases(256, 1), biases(128, 2), biases(3, 3)))

    def ramp(a: Expr) -> Expr:
        return 0.5 * (a + m.sqrt(a * a + 0.01))

    def motion(x: Expr) -> Expr:
        return m.vertcat(x[0], x[1], x[3] * m.cos(x[2] + x[5]), x[3] * m.sin(x[2] + x[5]))

    def advance(x: Expr, u: Expr) -> Expr:
        learned = x[3:6] + dt * (w3 @ ramp(w2 @ ramp(w1 @ m.vertcat(x[3:7], u) + b1) + b2) + b3)
        steering = x[6] + dt / 0.155 * (u[1] - x[6])
        heading = x[2] + dt * learned[0] * m.sin(steering + learned[1] - learned[2]) / wheelbase
        course = heading + learned[2]
        place = x[:2] + dt * learned[0] * m.vertcat(m.cos(course), m.sin(course))
        return m.vertcat(place, heading, learned, steering)

    def pair_barrier(a: Expr, b: Expr) -> Expr:
        d = b - a
        distance = m.norm_2(d[:2])
        parting = (d[0] * d[2] + d[1] * d[3]) / distance
        passing = (d[0] * d[3] - d[1] * d[2]) / distance
        gap = distance - radius
        room = m.sqrt(gap**2 + 0.01)
        swerve = m.sqrt(room * (distance + radius)) / radius * passing
        return parting + gap / room * ((room**0.84) ** 4 + swerve**4) ** 0.25

    def wall_barriers(a: Expr) -> Expr:
        outward = m.vertcat(a[2:4], -a[2:4])
        gap = arena - m.vertcat(a[:2], -a[:2])
        room = m.sqrt(gap**2 + 0.01)
        return 0.9 * gap / room * room**0.84 - outward

    def pair(slack: Expr, x: Expr, a: Expr, b: Expr) -> tuple[Expr, Expr]:
        return 1000 * slack, pair_barrier(a, b) - keep * pair_barrier(motion(x[:7]), motion(x[7:])) + slack

    def walls(slack: Expr, x: Expr, a: Expr) -> tuple[Expr, Expr]:
        return 1000 * m.sum1(slack), wall_barriers(a) - keep * wall_barriers(motion(x)) + slack

    pairs = np.array(list(combinations(range(c), 2)))
    inputs, cars = windows(c, (0, 2, 2)), windows(c, (0, 9, 7))
    return Problem(
        [
            Loop(lambda u, wish: (m.sumsqr(u - wish), []), inputs, windows(c, (7, 9, 2))),
            Loop(walls, windows(c, (2 * c, 4, 4)), cars, uses=[np.arange(c)]),
            Loop(pair, windows(len(pairs), (6 * c, 1, 1)), cars[pairs].reshape(-1, 14), uses=list(pairs.T)),
        ],
        z=within(1) * (2 * c) + [(0.0, 1.0)] * (4 * c + len(pairs)),
        p=[*within(10, 10, 3), (0.5, 2.0), *within(0.3, 0.1, 1, 1, 1)] * c,
        shared=Loop(lambda u, x: motion(advance(x, u)), inputs, cars, matrices=True),
    )
