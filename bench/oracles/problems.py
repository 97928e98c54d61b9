"""The CasADi twins of the models in this folder. Each follows its .apsi file line by line."""

from itertools import combinations, pairwise

import casadi as ca
import numpy as np

from stages import Expr, Family, Loop, Problem, biases, near, once, rk4, starts_at, weights, windows, within


def race_car(n: int) -> Problem:
    half_length, half_width = 1.4, 0.75

    def slope(x: Expr, u: Expr, car: Expr) -> Expr:
        heading, speed = x[2], x[3]
        slip = 0.5 * u[1]
        forward = speed * ca.cos(slip)
        resistance = (car[4] + car[5] * forward + car[6] * forward**2) * ca.tanh(10 * forward)
        return ca.vertcat(
            speed * ca.cos(heading + slip),
            speed * ca.sin(heading + slip),
            speed * ca.sin(slip) / (0.5 * car[1]),
            (car[3] * u[0] - resistance) / car[2],
        )

    def tracking(x: Expr, target: Expr) -> tuple[Expr, Expr]:
        d = x - target
        along = ca.cos(target[2]) * d[0] + ca.sin(target[2]) * d[1]
        across = ca.cos(target[2]) * d[1] - ca.sin(target[2]) * d[0]
        nose, side = across + half_length * ca.sin(d[2]), half_width * ca.cos(d[2])
        return 2 * along**2 + 10 * across**2 + 5 * d[2] ** 2 + d[3] ** 2, ca.vertcat(nose + side, nose - side)

    def stage(v: Expr, q: Expr) -> tuple[Expr, Expr]:
        x, u, car = v[:4], v[4:6], q[:7]
        error, corners = tracking(x, q[7:])
        defect = rk4(lambda s: slope(s, u, car), x, car[0]) - v[6:]
        return error + 1e-4 * u[0] ** 2 + 3 * u[1] ** 2, ca.vertcat(corners, defect)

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


def quadrotor(n: int) -> Problem:
    dt, mass, gravity, arm, twist, drag = 0.05, 0.85, 9.81, 0.12, 0.016, 0.2
    inertia = ca.DM([0.0025, 0.0021, 0.0043])

    def slope(x: Expr, u: Expr) -> Expr:
        q, v, w = x[3:7], x[7:10], x[10:13]
        up = ca.vertcat(
            2 * (q[1] * q[3] + q[0] * q[2]), 2 * (q[2] * q[3] - q[0] * q[1]), 1 - 2 * (q[1] ** 2 + q[2] ** 2)
        )
        torque = ca.vertcat(
            arm * (u[0] - u[1] - u[2] + u[3]), arm * (u[2] + u[3] - u[0] - u[1]), twist * (u[0] - u[1] + u[2] - u[3])
        )
        turning = 0.5 * ca.vertcat(-ca.dot(q[1:4], w), q[0] * w + ca.cross(q[1:4], w))
        acceleration = ca.sum1(u) / mass * up - drag * v - ca.DM([0, 0, gravity])
        return ca.vertcat(v, turning, acceleration, (torque - ca.cross(w, inertia * w)) / inertia)

    def error(x: Expr, goal: Expr) -> Expr:
        return 10 * ca.sumsqr(x[:3] - goal) + 5 * ca.sumsqr(x[4:7]) + ca.sumsqr(x[7:10]) + 0.1 * ca.sumsqr(x[10:13])

    def stage(v: Expr, goal: Expr) -> tuple[Expr, Expr]:
        x, u = v[:13], v[13:17]
        return error(x, goal) + 0.5 * ca.sumsqr(u - mass * gravity / 4), rk4(lambda s: slope(s, u), x, dt) - v[17:]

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


def chain(m: int) -> Problem:
    n, free = 40, m - 2
    positions = 3 * (free + 1)
    nx = positions + 3 * free
    nz = nx + 3
    goal = ca.DM([0.75, 0, 0])

    def slope(x: Expr, u: Expr, physics: Expr) -> Expr:
        places = ca.vertsplit(ca.vertcat(0, 0, 0, x[:positions]), 3)
        links = [after - before for before, after in pairwise(places)]
        pull = [physics[2] / physics[1] * (1 - physics[3] / ca.norm_2(link)) * link for link in links]
        weight = ca.vertcat(0, 0, physics[4])
        return ca.vertcat(x[positions:], u, *(pull[i + 1] - pull[i] - weight for i in range(free)))

    def miss(x: Expr) -> Expr:
        return ca.sumsqr(x[positions - 3 : positions] - goal)

    def stage(v: Expr, physics: Expr) -> tuple[Expr, Expr]:
        x, u = v[:nx], v[nx:nz]
        cost = (1.25 * miss(x) + 12.5 * ca.sumsqr(x[positions:]) + 0.05 * ca.sumsqr(u)) / n
        return cost, rk4(lambda s: slope(s, u, physics), x, physics[0]) - v[nz:]

    state = [r for i in range(1, m) for r in [(0.3 * i - 0.05, 0.3 * i + 0.05), *within(0.05, 0.05)]]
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


def neural(n: int) -> Problem:
    width, dt = 32, 0.02
    inputs, slack = 4 * (n + 1), 5 * n + 4
    w1, w2, w3 = weights(width, 9, 1), weights(width, width, 2), weights(2, width, 3)
    b1, b2, b3 = biases(width, 1), biases(width, 2), biases(2, 3)

    def sigmoid(a: Expr) -> Expr:
        return 1 / (1 + ca.exp(-a))

    def advance(x: Expr, torque: Expr, latent: Expr) -> Expr:
        features = ca.vertcat(ca.sin(x[0]), ca.cos(x[0]), 0.1 * x[2:4], 20 * torque, latent)
        hidden = sigmoid(w2 @ sigmoid(w1 @ features + b1) + b2)
        change = 10 * (w3 @ hidden + b3)
        return x + ca.vertcat(dt * (x[2:4] + 0.5 * change), change)

    def error(x: Expr) -> Expr:
        return 10 * ca.sin(0.5 * x[0]) ** 2 + 1.5 * x[1] ** 2 + 0.005 * x[2] ** 2 + 0.01 * x[3] ** 2

    def stage(v: Expr, latent: Expr) -> tuple[Expr, Expr]:
        x, after, torque = v[:4], v[4:8], v[8]
        cost = error(x) + torque**2 + 0.1 * ca.sumsqr(after[2:4] - x[2:4])
        return cost, advance(x, torque, latent) - after

    def arm_limits(v: Expr, _: Expr) -> tuple[Expr, Expr]:
        return 0, ca.vertcat(v[0] + v[1], v[0] - v[1])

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


def safety_filter(c: int) -> Problem:
    dt, wheelbase, radius, arena, keep = 0.1, 1.2, 2.28, 12.0, 0.8
    w1, w2, w3 = weights(256, 6, 1), weights(128, 256, 2), weights(3, 128, 3)
    b1, b2, b3 = biases(256, 1), biases(128, 2), biases(3, 3)

    def ramp(a: Expr) -> Expr:
        return 0.5 * (a + ca.sqrt(a * a + 0.01))

    def motion(x: Expr) -> Expr:
        return ca.vertcat(x[0], x[1], x[3] * ca.cos(x[2] + x[5]), x[3] * ca.sin(x[2] + x[5]))

    def advance(x: Expr, u: Expr) -> Expr:
        learned = x[3:6] + dt * (w3 @ ramp(w2 @ ramp(w1 @ ca.vertcat(x[3:7], u) + b1) + b2) + b3)
        steering = x[6] + dt / 0.155 * (u[1] - x[6])
        heading = x[2] + dt * learned[0] * ca.sin(steering + learned[1] - learned[2]) / wheelbase
        course = heading + learned[2]
        place = x[:2] + dt * learned[0] * ca.vertcat(ca.cos(course), ca.sin(course))
        return ca.vertcat(place, heading, learned, steering)

    def pair_barrier(a: Expr, b: Expr) -> Expr:
        d = b - a
        distance = ca.norm_2(d[:2])
        parting = (d[0] * d[2] + d[1] * d[3]) / distance
        passing = (d[0] * d[3] - d[1] * d[2]) / distance
        gap = distance - radius
        room = ca.sqrt(gap**2 + 0.01)
        swerve = ca.sqrt(room * (distance + radius)) / radius * passing
        return parting + gap / room * ((room**0.84) ** 4 + swerve**4) ** 0.25

    def wall_barriers(a: Expr) -> Expr:
        outward = ca.vertcat(a[2:4], -a[2:4])
        gap = arena - ca.vertcat(a[:2], -a[:2])
        room = ca.sqrt(gap**2 + 0.01)
        return 0.9 * gap / room * room**0.84 - outward

    def pair(slack: Expr, x: Expr, a: Expr, b: Expr) -> tuple[Expr, Expr]:
        return 1000 * slack, pair_barrier(a, b) - keep * pair_barrier(motion(x[:7]), motion(x[7:])) + slack

    def walls(slack: Expr, x: Expr, a: Expr) -> tuple[Expr, Expr]:
        return 1000 * ca.sum1(slack), wall_barriers(a) - keep * wall_barriers(motion(x)) + slack

    pairs = np.array(list(combinations(range(c), 2)))
    inputs, cars = windows(c, (0, 2, 2)), windows(c, (0, 9, 7))
    return Problem(
        [
            Loop(lambda u, wish: (ca.sumsqr(u - wish), []), inputs, windows(c, (7, 9, 2))),
            Loop(walls, windows(c, (2 * c, 4, 4)), cars, uses=[np.arange(c)]),
            Loop(pair, windows(len(pairs), (6 * c, 1, 1)), cars[pairs].reshape(-1, 14), uses=list(pairs.T)),
        ],
        z=within(1) * (2 * c) + [(0.0, 1.0)] * (4 * c + len(pairs)),
        p=[*within(10, 10, 3), (0.5, 2.0), *within(0.3, 0.1, 1, 1, 1)] * c,
        shared=Loop(lambda u, x: motion(advance(x, u)), inputs, cars, matrices=True),
    )


PROBLEMS = {
    "race_car": Family("N", (10, 50, 200), race_car),
    "quadrotor": Family("N", (20,), quadrotor),
    "chain": Family("M", (5, 9), chain),
    "neural": Family("N", (12, 50), neural),
    "safety_filter": Family("C", (4, 8), safety_filter),
}
