/* Calls the exports of pendulum.apsi. Every number is in SI units. */
#include <stdio.h>

#include "pendulum.h"

#define JACOBIAN(name) defects_jac_spjac_g_z_##name

static int simulate(void) {
  step_state_t state = {{0}};
  state.data[step_state_angle] = 0.5;
  const step_torque_t torque = {{0.1}};
  step_next_t next;
  step_workspace_t workspace;

  puts("time (s)  angle (rad)  rate (rad/s)");
  for (int k = 1; k <= 100; k++) {
    int status = step_call(&state, &torque, &next, &workspace);
    if (status != SCALY_SUCCESS) {
      fprintf(stderr, "%s\n", step_error_message(status));
      return 1;
    }
    double angle = state.data[step_state_angle] = next.data[step_next_angle];
    double rate = state.data[step_state_rate] = next.data[step_next_rate];
    if (k % 25 == 0) printf("%8.2f %12.6f %13.6f\n", 0.01 * k, angle, rate);
  }
  return 0;
}

static int print_jacobian(void) {
  const defects_jac_z_t at_rest = {{0}};
  defects_jac_spjac_g_z_t values;
  defects_jac_workspace_t workspace;
  int status = defects_jac_call(&at_rest, &values, &workspace);
  if (status != SCALY_SUCCESS) {
    fprintf(stderr, "%s\n", defects_jac_error_message(status));
    return 1;
  }

  printf("\nThe Jacobian at rest: %d x %d, with %d nonzeros\n", JACOBIAN(NROW), JACOBIAN(NCOL), JACOBIAN(NNZ));
  for (int row = 0; row < JACOBIAN(NROW); row++) {
    int k = JACOBIAN(csr_row_ptr)[row];
    for (int column = 0; column < JACOBIAN(NCOL); column++) {
      if (k < JACOBIAN(csr_row_ptr)[row + 1] && JACOBIAN(csr_col_ind)[k] == column) {
        printf("%7.3f", values.data[k++]);
      } else {
        printf("%7s", ".");
      }
    }
    putchar('\n');
  }
  return 0;
}

int main(void) { return simulate() || print_jacobian(); }
