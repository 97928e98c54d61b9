#include "scalyc/driver/pipeline.h"

#include <fmt/format.h>

#include <array>
#include <span>

#include "scalyc/passes/passes.h"

namespace scalyc::driver {
namespace {

struct Step {
  std::string_view name;
  void (*run)(ir::Module&, const passes::Options&);
};

constexpr auto optimisation = std::to_array<Step>({
    {"drop-prints", passes::drop_prints},
    {"take-reciprocals", passes::take_reciprocals},  // while short loops are still loops
    {"call-libm", passes::call_libm},
    {"call-blas", passes::call_blas},
    {"separate-callees", passes::separate_callees},
    {"separate-state", passes::separate_state},
    {"inline", passes::inline_functions},
    {"forward-copies", passes::forward_copies},  // after inlining, so that it sees where results are made
    {"open-gpu-calls", passes::open_gpu_calls},
    {"remove-checks", passes::remove_checks},
    {"outline-tasks", passes::outline_tasks},  // once indices are no longer counted from the end
    {"launch-kernels", passes::launch_kernels},
    {"expand-maths", passes::expand_maths},
    {"hoist", passes::hoist_invariants},
    {"refuse-overlaps", passes::refuse_overlaps},
    {"bound-buffers", passes::bound_buffers},
});

constexpr auto lowering = std::to_array<Step>({
    {"skew", passes::skew_sweeps},
    {"tile", passes::tile_products},
    {"widen", passes::widen_loops},
    {"carry-stores", passes::carry_stores},
    {"jam", passes::jam_loops},
    {"schedule", passes::schedule_loops},
    {"call-libmvec", passes::call_libmvec},
    {"plan-memory", passes::plan_memory},
    {"guard-recursion", passes::guard_recursion},
    {"inline-recursion", passes::inline_recursion},  // once each call counts toward the limit
    {"split", passes::split_functions},
    {"lower-checks", passes::lower_checks},    // after all that adds checks
    {"start-threads", passes::start_threads},  // once tasks have all their parameters
    {"add-entries", passes::add_entries},
});

constexpr auto kernel_lowering = std::to_array<Step>({
    {"bound-buffers", passes::bound_buffers},  // while each index has the range that its loop gave it
    {"bypass-locals", passes::bypass_locals},
    {"expand-maths", passes::expand_maths},
    {"lower-checks", passes::lower_checks},
    {"add-kernel-entries", passes::add_kernel_entries},
});

void run(std::span<const Step> steps, ir::Module& module, const passes::Options& options,
         const PassObserver& observer) {
  for (const Step& step : steps) {
    try {
      step.run(module, options);
      if (observer) observer(step.name, module);
    } catch (const CompilerBug& bug) {
      throw CompilerBug(fmt::format("in pass {}: {}", step.name, bug.what()));
    }
  }
}

}  // namespace

void optimise(ir::Module& module, const passes::Options& options, const PassObserver& observer) {
  run(optimisation, module, options, observer);
}

void lower(ir::Module& module, const passes::Options& options, const PassObserver& observer) {
  run(lowering, module, options, observer);
}

ir::Module lower_kernels(ir::Module module) {
  // They have what an export of fixed size has: no heap, and a status in place of a message.
  module.programs.clear();
  module.exports.clear();
  for (const ir::Kernel& kernel : module.kernels) module.exports.push_back({.function = kernel.function});
  run(kernel_lowering, module, {}, {});
  return module;
}

std::vector<std::string_view> pass_names() {
  std::vector<std::string_view> names;
  for (std::span<const Step> steps : {std::span<const Step>(optimisation), std::span<const Step>(lowering)})
    for (const Step& step : steps) names.push_back(step.name);
  return names;
}

}  // namespace scalyc::driver
