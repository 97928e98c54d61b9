/* Runs the control loop for four seconds of simulated time. */
#include "board.h"
#include "controller.h"

_Static_assert(control_SZ_W == 0 && simulate_SZ_W == 0, "these calls pass no workspace");

static float pendulum[2], integral, torque;
static const float target = 2.0F;

int main(void) {
  for (int32_t milliseconds = 10; milliseconds <= 4000; milliseconds += 10) {
    if (control((const float*[]){pendulum, &target, &integral}, (float*[]){&torque, &integral}, NULL, NULL, 0) != 0)
      return 1;
    if (simulate((const float*[]){pendulum, &torque}, (float*[]){pendulum}, NULL, NULL, 0) != 0) return 1;
    if (milliseconds % 1000 != 0) continue;
    print_integer(milliseconds);
    print_text(" ms: ");
    print_integer((int32_t)(1000 * pendulum[0]));
    print_text(" mrad\n");
  }
  return 0;
}
