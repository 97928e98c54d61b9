// The export of models/product.apsi on Eigen's matrices of the fixed size SIZE.
#include <Eigen/Core>

using Matrix = Eigen::Matrix<double, SIZE, SIZE>;

extern "C" int product(const double** arg, double** res) {
  Eigen::Map<Matrix>(res[0]).noalias() = Eigen::Map<const Matrix>(arg[0]) * Eigen::Map<const Matrix>(arg[1]);
  return 0;
}
