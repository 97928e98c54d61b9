// An order for the live instances in which each kernel appears once, as one loop.
#pragma once

#include "dataflow.h"

namespace scalyc::derive {

struct KernelLoop {
  KernelId kernel;
  std::vector<size_t> instances;
  std::vector<int64_t> round_starts;  // positions in `instances`, and then its size
  bool is_independent = true;         // no instance reads another of its round
};

// Kernels that read each other take turns, in rounds. Most have one round, and stand alone.
using Phase = std::vector<KernelLoop>;

std::vector<Phase> schedule(const Dataflow& dataflow, const Liveness& live);

}  // namespace scalyc::derive
