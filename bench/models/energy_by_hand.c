/* What small_export.apsi computes, behind the same signature but with none of an entry's checks. */
int energy(const double** arg, double** res, int* iw, double* w, int mem) {
  const double* x = arg[0];
  *res[0] = x[0] * x[0] + x[1] * x[1] + x[2] * x[2];
  return 0;
}
