// A simple model of a processor's vector unit, by which passes choose among forms that give the same bits.
#pragma once

#include "scalyc/passes/passes.h"

namespace scalyc::passes {

constexpr int64_t operations_per_cycle = 3;

int64_t vector_registers(const Options& options);
// In cycles.
int64_t latency(const ir::Function& function, const ir::Instruction& instruction);
// How much of the unit it takes; index arithmetic runs elsewhere.
int64_t operation_count(const ir::Function& function, const ir::Instruction& instruction);

// The cycles of a region's longest chain, over those that its operations alone would take.
double latency_ratio(const ir::Function& function, ir::RegionId region);

}  // namespace scalyc::passes
