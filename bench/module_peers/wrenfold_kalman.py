"""Prints the filter of docs/examples/kalman as wrenfold generates it, with entries that take the same buffers.

Each step is one symbolic function, so wrenfold sees every zero of the Jacobians, and the covariance's symmetry.
"""

from typing import Annotated, TypeAlias

import wrenfold as wf
from wrenfold import sym
from wrenfold.geometry import Quaternion

Matrix: TypeAlias = sym.MatrixExpr
Filter: TypeAlias = Annotated[Matrix, wf.Shape(16 + 15 * 15, 1)]
DENSITIES = 0, 0.02, 0.002, 1e-4, 1e-5
SMALL_ANGLE = 1e-9

ENTRIES = """
template <int Size, class T>
auto column(T* data) {
  return wf::make_span(data, wf::make_constant_value_pack<Size, 1>(), wf::make_constant_value_pack<1, Size>());
}
extern "C" int predict(const double** arg, double** res) {
  gen::predicted<double>(column<241>(arg[0]), column<6>(arg[1]), *arg[2], column<241>(res[0]));
  return 0;
}
extern "C" int update(const double** arg, double** res) {
  bool is_used = gen::updated<double>(column<241>(arg[0]), column<3>(arg[1]), *arg[2], column<241>(res[0])) < 16.27;
  if (!is_used) std::copy_n(arg[0], 241, res[0]);
  *reinterpret_cast<bool*>(res[1]) = is_used;
  return 0;
}
"""


def attitude(x: Matrix) -> Quaternion:
    return Quaternion.from_wxyz(x[6:10, :])


def covariance(packed: Matrix) -> Matrix:
    return sym.matrix([[packed[16 + 15 * max(i, j) + min(i, j)] for j in range(15)] for i in range(15)])


def output(x: Matrix, p: Matrix) -> wf.OutputArg:
    lower = sym.vector(*(p[max(i, j), min(i, j)] for i in range(15) for j in range(15)))
    return wf.OutputArg(sym.vstack([x, lower]), name="next")


def corrected(x: Matrix, error: Matrix, turn: Quaternion) -> Matrix:
    return sym.vstack([x[:6, :] + error[:6, :], (attitude(x) * turn).to_vector_wxyz(), x[10:16, :] + error[9:, :]])


def predicted(old: Filter, imu: Annotated[Matrix, wf.Shape(6, 1)], dt: wf.FloatScalar) -> list[wf.OutputArg]:
    acceleration = attitude(old).to_rotation_matrix() * (imu[:3, :] - old[10:13, :]) - sym.vector(0, 0, 9.80665)
    turned = attitude(old) * Quaternion.from_rotation_vector(dt * (imu[3:, :] - old[13:16, :]), SMALL_ANGLE)
    position = old[:3, :] + dt * (old[3:6, :] + dt / 2 * acceleration)
    x = sym.vstack([position, old[3:6, :] + dt * acceleration, turned.to_vector_wxyz(), old[10:16, :]])

    to_error = sym.diag([sym.eye(6), turned.right_local_coordinates_derivative(), sym.eye(6)])
    from_error = sym.diag([sym.eye(6), attitude(old).right_retract_derivative(), sym.eye(6)])
    f = to_error * x.jacobian(old[:16, :]) * from_error
    noise = sym.diag([DENSITIES[i // 3] ** 2 * dt for i in range(15)])
    return [output(x, f * covariance(old) * f.T + noise)]


def updated(
    old: Filter, fix: Annotated[Matrix, wf.Shape(3, 1)], accuracy: wf.FloatScalar
) -> list[wf.ReturnValue | wf.OutputArg]:
    """Gives the squared Mahalanobis distance too. The 3 x 3 Cholesky factor is written out."""
    p = covariance(old)
    s = p[:3, :3] + accuracy**2 * sym.eye(3)
    both = sym.hstack([p[:3, :], fix - old[:3, :]])
    rows: list[Matrix] = []
    for k in range(3):
        scale = 1 / sym.sqrt(s[k, k])
        below = s[:, k : k + 1] * scale
        rows.append(both[k : k + 1, :] * scale)
        s, both = s - below * below.T, both - below * rows[k]
    gain, surprise = sym.vstack(rows)[:, :15], sym.vstack(rows)[:, 15:]
    error = gain.T * surprise
    x = corrected(old, error, Quaternion.from_rotation_vector(error[6:9, :], SMALL_ANGLE))
    x = sym.vstack([x[:6, :], attitude(x).normalized().to_vector_wxyz(), x[10:, :]])
    return [wf.ReturnValue(surprise.squared_norm()), output(x, p - gain.T * gain)]


if __name__ == "__main__":
    generator = wf.CppGenerator()
    code = "\n".join(wf.generate_function(step, generator=generator) for step in (predicted, updated))
    print("#include <algorithm>", generator.apply_preamble(code, namespace="gen"), ENTRIES, sep="\n")
