// The exports of models/linalg.apsi on Eigen's matrices of the fixed size SIZE, which are column-major.
#include <Eigen/Dense>

using Eigen::Map;
using Matrix = Eigen::Matrix<double, SIZE, SIZE>;
using Vector = Eigen::Matrix<double, SIZE, 1>;

extern "C" int solve(const double** arg, double** res) {
  Map<Vector> x(res[0]);
  x = Map<const Matrix>(arg[0]).partialPivLu().solve(Map<const Vector>(arg[1]));
  return 0;
}

extern "C" int cholesky(const double** arg, double** res) {
  Eigen::LLT<Matrix> factors{Map<const Matrix>(arg[0])};
  Map<Matrix> lower(res[0]);
  lower = factors.matrixL();
  return factors.info();
}

extern "C" int sandwich(const double** arg, double** res) {
  Map<const Matrix> a(arg[0]), p(arg[1]);
  Map<Matrix> product(res[0]);
  product.noalias() = a * p * a.transpose();
  return 0;
}
