#include <malloc.h>
#include <pthread.h>
#include <stdio.h>

#include "host.h"

bool scaly_run_on_large_stack(void* (*work)(void*), void* argument) {
  /* The thread would get an arena of its own, which grows by a system call for each few pages. */
  mallopt(M_ARENA_MAX, 1);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, SCALY_PROGRAM_STACK_BYTES);
  pthread_t thread;
  bool has_started = pthread_create(&thread, &attributes, work, argument) == 0;
  pthread_attr_destroy(&attributes);
  if (has_started) {
    pthread_join(thread, NULL);
  } else {
    fputs("error: MemoryError: there is no room for a stack of 256 MB\n", stderr);
  }
  return has_started;
}
