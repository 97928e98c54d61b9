// The filter of docs/examples/kalman on Eigen, with its Jacobians worked out by hand. It takes the same buffers.
#include <Eigen/Dense>

using Eigen::Map;
using Eigen::Matrix3d;
using Eigen::Quaterniond;
using Eigen::Vector3d;
using Covariance = Eigen::Matrix<double, 15, 15>;
using Error = Eigen::Matrix<double, 15, 1>;

namespace {

struct Filter {
  Vector3d position, velocity;
  double w;
  Vector3d xyz, accel_bias, gyro_bias;
  Covariance covariance;

  Quaterniond attitude() const { return {w, xyz.x(), xyz.y(), xyz.z()}; }
  void set_attitude(const Quaterniond& q) { w = q.w(), xyz = q.vec(); }
};
static_assert(sizeof(Filter) == sizeof(double[16 + 15 * 15]));

Matrix3d skew(const Vector3d& v) { return Matrix3d{{0, -v.z(), v.y()}, {v.z(), 0, -v.x()}, {-v.y(), v.x(), 0}}; }

Quaterniond turn(const Vector3d& v) { return Quaterniond(Eigen::AngleAxisd(v.norm(), v.normalized())); }

Matrix3d right_jacobian(const Vector3d& v) {
  double angle = v.norm();
  if (angle < 1e-6) return Matrix3d::Identity() - skew(v) / 2;
  Matrix3d axis = skew(v / angle);
  return Matrix3d::Identity() - (1 - std::cos(angle)) / angle * axis + (1 - std::sin(angle) / angle) * axis * axis;
}

}  // namespace

extern "C" int predict(const double** arg, double** res) {
  const auto& old = *reinterpret_cast<const Filter*>(arg[0]);
  auto& next = *reinterpret_cast<Filter*>(res[0]);
  double dt = *arg[2];
  Vector3d force = Map<const Vector3d>(arg[1]) - old.accel_bias;
  Vector3d rotation = dt * (Map<const Vector3d>(arg[1] + 3) - old.gyro_bias);
  Matrix3d to_world = old.attitude().toRotationMatrix();
  Vector3d acceleration = to_world * force - Vector3d(0, 0, 9.80665);
  Quaterniond step = turn(rotation);
  next.position = old.position + dt * (old.velocity + dt / 2 * acceleration);
  next.velocity = old.velocity + dt * acceleration;
  next.set_attitude(old.attitude() * step);
  next.accel_bias = old.accel_bias;
  next.gyro_bias = old.gyro_bias;

  Covariance f = Covariance::Identity();
  f.block<3, 3>(0, 3).diagonal().setConstant(dt);
  f.block<3, 3>(3, 6) = -dt * to_world * skew(force);
  f.block<3, 3>(3, 9) = -dt * to_world;
  f.block<3, 6>(0, 6) = dt / 2 * f.block<3, 6>(3, 6);
  f.block<3, 3>(6, 6) = step.toRotationMatrix().transpose();
  f.block<3, 3>(6, 12) = -dt * right_jacobian(rotation);
  next.covariance.noalias() = f * old.covariance * f.transpose();
  constexpr double densities[] = {0, 0.02, 0.002, 1e-4, 1e-5};
  for (int i = 0; i < 15; ++i) next.covariance(i, i) += densities[i / 3] * densities[i / 3] * dt;
  return 0;
}

extern "C" int update(const double** arg, double** res) {
  const auto& old = *reinterpret_cast<const Filter*>(arg[0]);
  auto& next = *reinterpret_cast<Filter*>(res[0]);
  Eigen::LLT<Matrix3d> root(old.covariance.topLeftCorner<3, 3>() + *arg[2] * *arg[2] * Matrix3d::Identity());
  Vector3d surprise = root.matrixL().solve(Map<const Vector3d>(arg[1]) - old.position);
  bool& is_used = *reinterpret_cast<bool*>(res[1]);
  is_used = root.info() == Eigen::Success && surprise.squaredNorm() < 16.27;
  if (!is_used) {
    next = old;
    return 0;
  }
  Eigen::Matrix<double, 3, 15> gain = root.matrixL().solve(old.covariance.topRows<3>());
  Error error = gain.transpose() * surprise;
  next.position = old.position + error.segment<3>(0);
  next.velocity = old.velocity + error.segment<3>(3);
  next.set_attitude((old.attitude() * turn(error.segment<3>(6))).normalized());
  next.accel_bias = old.accel_bias + error.segment<3>(9);
  next.gyro_bias = old.gyro_bias + error.segment<3>(12);
  next.covariance = old.covariance;
  next.covariance.noalias() -= gain.transpose() * gain;
  return 0;
}
