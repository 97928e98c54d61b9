"""The models in this folder, with their sizes and twins."""

from control_twins import chain, neural, quadrotor, race_car, safety_filter
from other_twins import bundle, power_flow, robot_arm
from stages import Family

PROBLEMS = {
    "race_car": Family("N", (10, 50, 200), race_car),
    "quadrotor": Family("N", (20,), quadrotor),
    "chain": Family("M", (5, 9), chain),
    "neural": Family("N", (12, 50), neural),
    "safety_filter": Family("C", (4, 8), safety_filter),
    "robot_arm": Family("N", (16,), robot_arm, group="other"),
    "power_flow": Family("B", (1000,), power_flow, group="other"),
    "bundle": Family("P", (200,), bundle, group="other"),
}
