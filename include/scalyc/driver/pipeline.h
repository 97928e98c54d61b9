// Reference IR to what the emitters take.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "scalyc/ir/module.h"
#include "scalyc/passes/options.h"

namespace scalyc::driver {

// Called after each pass, with its name.
using PassObserver = std::function<void(std::string_view, const ir::Module&)>;

// The passes that do not depend on the lane count. Afterwards Module::failures_of gives each export's failures.
// Both halves throw ModelError for what an export may not do, and CompilerBug with the pass's name.
void optimise(ir::Module& module, const passes::Options& options, const PassObserver& observer = {});

// The rest, from widening on. C source runs it on a copy for each lane count.
void lower(ir::Module& module, const passes::Options& options, const PassObserver& observer = {});

// Of an optimised module. Its kernels become its only entries.
ir::Module lower_kernels(ir::Module module);

std::vector<std::string_view> pass_names();

}  // namespace scalyc::driver
