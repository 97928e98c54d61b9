// One long Runge-Kutta integration of a predator and its prey. The orbit is periodic, so rounding errors stay small.
#include "common.h"

#define DT 1e-5

static double prey_rate(double x, double y) { return x * (1.1 - 0.4 * y); }
static double predator_rate(double x, double y) { return y * (0.3 * x - 0.7); }

static void integrate(double state[2], long steps) {
  double x = state[0];
  double y = state[1];
  for (long s = 0; s < steps; s++) {
    double dx1 = prey_rate(x, y);
    double dy1 = predator_rate(x, y);
    double dx2 = prey_rate(x + 0.5 * DT * dx1, y + 0.5 * DT * dy1);
    double dy2 = predator_rate(x + 0.5 * DT * dx1, y + 0.5 * DT * dy1);
    double dx3 = prey_rate(x + 0.5 * DT * dx2, y + 0.5 * DT * dy2);
    double dy3 = predator_rate(x + 0.5 * DT * dx2, y + 0.5 * DT * dy2);
    double dx4 = prey_rate(x + DT * dx3, y + DT * dy3);
    double dy4 = predator_rate(x + DT * dx3, y + DT * dy3);
    x += DT / 6.0 * (dx1 + 2.0 * dx2 + 2.0 * dx3 + dx4);
    y += DT / 6.0 * (dy1 + 2.0 * dy2 + 2.0 * dy3 + dy4);
  }
  state[0] = x;
  state[1] = y;
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long steps = arg(1, 20000000);
  double* state = uniform(2, seed, 1.0, 2.0);

  double start = now();
  integrate(state, steps);
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", checksum(2, state), elapsed);
}
