#include <fmt/core.h>

#include "scalyc/driver/outputs.h"
#include "size_tables.h"
#include "verbs.h"

namespace scalyc::tool {
namespace {

void require_same_machine(const Baseline& baseline, const emit_llvm::Target& target) {
  if (baseline.cpu != target.cpu || baseline.target != target.triple)
    throw driver::UsageError(fmt::format("the baseline is for {} ({}), but this build is for {} ({})", baseline.cpu,
                                         baseline.target, target.cpu, target.triple));
}

}  // namespace

Exit exit_for_overruns(llvm::ArrayRef<std::string> overruns) {
  std::fflush(stdout);
  for (const std::string& overrun : overruns) std::fprintf(stderr, "scalyc: error: %s\n", overrun.c_str());
  return overruns.empty() ? Exit::Success : Exit::OverBudget;
}

Exit size(const Command& command) {
  driver::Compilation compilation(command.options);
  std::optional<Baseline> baseline;
  if (command.baseline_file) {
    baseline = read_baseline(*command.baseline_file);
    require_same_machine(*baseline, compilation.target());
  }
  driver::SizeReport report = driver::measure_library(compilation);
  compilation.accept();
  // Indented, so that a stored baseline changes line by line.
  print(command.prints_json ? to_json(report).dump(2) + '\n' : size_tables(report, baseline, command.prints_markdown));

  std::vector<std::string> overruns = command.budgets.overruns(report);
  if (baseline && command.max_growth && report.flash - baseline->flash > *command.max_growth)
    overruns.push_back(fmt::format("flash grew by {} bytes, from {} to {}, and --max-growth is {}",
                                   report.flash - baseline->flash, baseline->flash, report.flash, *command.max_growth));
  return exit_for_overruns(overruns);
}

}  // namespace scalyc::tool
