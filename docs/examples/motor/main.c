/* The interrupt handler of a drive. A simulated motor stands in for the board, so that this runs anywhere. */
#include <math.h>
#include <stdio.h>

#include "motor.h"

static const float turn = 6.2831853F, root3 = 1.7320508F, supply = 24;

static tick_controller_in_t controller;
static tick_workspace_t workspace;

/* Gives whether the bridge may be on. */
static bool on_pwm_period(const tick_sensors_t* sensors, float target, tick_compare_t* compare) {
  int status = tick_call(&controller, sensors, &(tick_target_t){{target}}, &(tick_enable_t){{true}}, &controller,
                         compare, &workspace);
  return status == SCALY_SUCCESS && controller.mode == Mode_RUNNING;
}

/* The currents are in the stator's axes. */
static struct {
  float alpha, beta, angle, speed;
} motor;

static tick_sensors_t read_sensors(void) {
  float b = (root3 * motor.beta - motor.alpha) / 2;
  return (tick_sensors_t){
      .currents = {(uint16_t)lroundf(ADC_ZERO + motor.alpha / ADC_STEP), (uint16_t)lroundf(ADC_ZERO + b / ADC_STEP)},
      .encoder = lroundf(motor.angle / turn * ENCODER_COUNTS) % ENCODER_COUNTS,
      .supply = supply,
      .temperature = 300,
  };
}

static void drive_motor(const uint16_t compare[3], float load) {
  float alpha = supply / PWM_TOP * (float)(2 * compare[0] - compare[1] - compare[2]) / 3;
  float beta = supply / PWM_TOP * (float)(compare[1] - compare[2]) / root3;
  float sine = sinf(POLE_PAIRS * motor.angle), cosine = cosf(POLE_PAIRS * motor.angle);
  float induced = POLE_PAIRS * FLUX * motor.speed;
  float torque = 1.5F * POLE_PAIRS * FLUX * (cosine * motor.beta - sine * motor.alpha);
  motor.alpha += PERIOD / INDUCTANCE * (alpha - RESISTANCE * motor.alpha + induced * sine);
  motor.beta += PERIOD / INDUCTANCE * (beta - RESISTANCE * motor.beta - induced * cosine);
  motor.angle = fmodf(motor.angle + PERIOD * motor.speed + turn, turn);
  motor.speed += PERIOD / INERTIA * (torque - load);
}

int main(void) {
  puts("time (ms)  speed (rad/s)");
  for (int k = 1; k <= 6000; k++) {
    tick_sensors_t sensors = read_sensors();
    tick_compare_t compare;
    if (!on_pwm_period(&sensors, 200, &compare)) return 1;
    drive_motor(compare.data, k > 2800 ? 0.1F : 0); /* a load comes on at 140 ms */
    if (k == 100 || k == 2800 || k == 3000 || k == 6000) printf("%9d %14ld\n", k / 20, lroundf(motor.speed));
  }
  return 0;
}
