// A star and four light planets, by symplectic Euler. The orbits are far apart, so the motion is not chaotic.
#include "common.h"

#define BODIES 5
#define DT 0.001

static void advance(double position[restrict BODIES][3], double velocity[restrict BODIES][3],
                    const double* restrict mass, long steps) {
  for (long s = 0; s < steps; s++) {
    for (long i = 0; i < BODIES; i++) {
      for (long j = i + 1; j < BODIES; j++) {
        double dx = position[i][0] - position[j][0];
        double dy = position[i][1] - position[j][1];
        double dz = position[i][2] - position[j][2];
        double square = dx * dx + dy * dy + dz * dz;
        double pull = DT / (square * sqrt(square));
        double on_i = mass[j] * pull;
        double on_j = mass[i] * pull;
        velocity[i][0] -= dx * on_i;
        velocity[i][1] -= dy * on_i;
        velocity[i][2] -= dz * on_i;
        velocity[j][0] += dx * on_j;
        velocity[j][1] += dy * on_j;
        velocity[j][2] += dz * on_j;
      }
    }
    for (long i = 0; i < BODIES; i++)
      for (long axis = 0; axis < 3; axis++) position[i][axis] += DT * velocity[i][axis];
  }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long steps = arg(1, 1000000);
  double (*position)[3] = uniform(BODIES * 3, seed, -0.02, 0.02);
  double (*velocity)[3] = zeros(BODIES * 3, sizeof(double));
  double* mass = uniform(BODIES, seed + 1, 1e-5, 1e-4);
  mass[0] = 1.0;
  for (long i = 1; i < BODIES; i++) {
    double radius = 1.0 + i * i;
    position[i][0] += radius;
    velocity[i][1] = sqrt(1.0 / radius);
  }

  double start = now();
  advance(position, velocity, mass, steps);
  double elapsed = now() - start;

  double total = 0.0;
  for (long i = 0; i < BODIES; i++)
    for (long axis = 0; axis < 3; axis++)
      total += (fabs(position[i][axis]) + fabs(velocity[i][axis])) * weight(3 * i + axis);
  printf("%.15e\n%.9f\n", total, elapsed);
}
