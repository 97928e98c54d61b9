/* Several threads call the exports at once, and one call in ten fails. */
#include <pthread.h>

#include "check.h"
#include "model.h"

enum { COUNT = 5000, CALLERS = 3 };

static void* call(void* unused) {
  double x[COUNT], total;
  int64_t index[COUNT];
  squares_scale_t scale = {{2}};
  squares_y_t y;
  squares_workspace_t workspace;
  for (int i = 0; i < COUNT; ++i) x[i] = (double)(index[i] = i);
  for (int round = 0; round < 100; ++round) {
    index[round * 40] = round % 10 == 0 ? COUNT : round * 40;
    int status = gather(COUNT, x, index, &total);
    CHECK(round % 10 == 0 ? SCALY_STATUS_KIND(status) == SCALY_ERR_INDEX : status == 0 && total == 4999 * 2500);
    index[round * 40] = round * 40;
    CHECK(squares_call(&scale, &y, &workspace) == 0 && y.data[round * 10] == 200 * round * round);
  }
  return unused;
}

int main(void) {
  pthread_t callers[CALLERS];
  for (int i = 0; i < CALLERS; ++i) CHECK(pthread_create(&callers[i], NULL, call, NULL) == 0);
  for (int i = 0; i < CALLERS; ++i) pthread_join(callers[i], NULL);
}
