/* The exports of models/linalg.apsi and product.apsi on OpenBLAS, for column-major matrices of the size SIZE. */
#include <cblas.h>
#include <string.h>

void dgesv_(const int* n, const int* columns, double* a, const int* lda, int* pivots, double* b, const int* ldb,
            int* info);
void dpotrf_(const char* triangle, const int* n, double* a, const int* lda, int* info, size_t triangle_length);

static const int n = SIZE, one = 1;

int solve(const double** arg, double** res, int* iw, double* w) {
  int pivots[SIZE], info;
  memcpy(w, arg[0], sizeof(double[SIZE][SIZE]));
  memcpy(res[0], arg[1], sizeof(double[SIZE]));
  dgesv_(&n, &one, w, &n, pivots, res[0], &n, &info);
  return info;
}

int cholesky(const double** arg, double** res) {
  int info;
  for (int j = 0; j < n; j++) {
    memset(res[0] + j * n, 0, j * sizeof(double));
    memcpy(res[0] + j * n + j, arg[0] + j * n + j, (n - j) * sizeof(double));
  }
  dpotrf_("L", &n, res[0], &n, &info, 1);
  return info;
}

int sandwich(const double** arg, double** res, int* iw, double* w) {
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, arg[0], n, arg[1], n, 0, w, n);
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, 1, w, n, arg[0], n, 0, res[0], n);
  return 0;
}

int product(const double** arg, double** res) {
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, arg[0], n, arg[1], n, 0, res[0], n);
  return 0;
}
