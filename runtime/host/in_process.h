/* heap.c and print.c include nothing, since libraries hold them as text, also as C99 and as C++. This is what stands
   before them when they are compiled for the compiler itself and for executables. */
#include <stdio.h>
#include <stdlib.h>

#include "host.h"

#define SCALY_INTERNAL
#define SCALY_PRINTF printf
#define SCALY_MALLOC malloc
#define SCALY_FREE free
