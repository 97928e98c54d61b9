/* Tracks a car that drives off along a circle, with a gyroscope whose z axis reads 0.01 rad/s too much. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "kalman.h"

#define CHECK(export, ...)                                     \
  do {                                                         \
    static export##_workspace_t workspace;                     \
    int status = export##_call(__VA_ARGS__, &workspace);       \
    if (status != SCALY_SUCCESS) {                             \
      fprintf(stderr, "%s\n", export##_error_message(status)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)

int main(void) {
  const double radius = 20, dt = 0.01, gravity = 9.80665;
  predict_filter_in_t filter;
  CHECK(start, &(start_position_t){{0, 0, 0}}, &filter);

  puts("time (s)  position error (m)  gyro bias (rad/s)");
  for (int k = 1; k <= 6000; k++) {
    /* The car has gone 5 (t - sin t) metres, so its speed varies, which is what reveals its heading. */
    double t = k * dt, middle = t - dt / 2;
    double speed = 5 * (1 - cos(middle));
    predict_imu_t imu = {{5 * sin(middle), speed * speed / radius, gravity, 0, 0, speed / radius + 0.01}};
    CHECK(predict, &filter, &imu, &(predict_dt_t){{dt}}, &filter);

    double angle = 5 * (t - sin(t)) / radius;
    update_fix_t fix = {{radius * sin(angle), radius * (1 - cos(angle)), 0}};
    const double* position = &filter.data[predict_filter_in_state_position];
    if (k % 2000 == 0)
      printf("%8.0f %19.2f %18.4f\n", t, hypot(position[0] - fix.data[0], position[1] - fix.data[1]),
             filter.data[predict_filter_in_state_gyro_bias + 2]);

    update_is_used_t is_used;
    if (k % 20 == 0) CHECK(update, &filter, &fix, &(update_accuracy_t){{0.5}}, &filter, &is_used);
  }
  return 0;
}
