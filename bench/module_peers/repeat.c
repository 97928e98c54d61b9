typedef int Entry(const double** arg, double** res, int* iw, double* w, int mem);

int repeat(Entry* entry, const double** arg, double** res, double* w, long calls) {
  int status = 0;
  for (long i = 0; i < calls; i++) status |= entry(arg, res, 0, w, 0);
  return status;
}
