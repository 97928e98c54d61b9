/* Checks the oracle's 8 values and 16 Jacobian entries against the formulas, and prints their bits. */
#include "check.h"
#include "model.h"

static const float inputs[][8] = {{0.1f, 0.2f, 0.3f, 0.4f, 0.5f, 0.6f, 0.7f, 0.8f},
                                  {-3.1415927f, 1.7f, 1e-20f, -2.3f, 100.5f, 0.33f, 12345.678f, -1.1f}};
static float w[oracle_SZ_W + 1];

int main(void) {
  CHECK(oracle_jac_NNZ == 16);
  for (int n = 0; n < 2; n++) {
    float y[8], jac[16];
    CHECK(oracle((const float*[]){inputs[n]}, (float*[]){y, jac}, NULL, w, 0) == 0);
    for (int k = 0; k < 4; k++) {
      double a = inputs[n][2 * k], b = inputs[n][2 * k + 1];
      NEAR(y[2 * k], b * sin(a), 1e-6);
      NEAR(y[2 * k + 1], a + b * b, 1e-6);
      NEAR(jac[4 * k], b * cos(a), 1e-6);
      NEAR(jac[4 * k + 1], 1.0, 0);
      NEAR(jac[4 * k + 2], sin(a), 1e-6);
      NEAR(jac[4 * k + 3], 2 * b, 0);
    }
    print_bits(y, sizeof y);
    print_bits(jac, sizeof jac);
  }
  return 0;
}
