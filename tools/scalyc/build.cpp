#include "scalyc/driver/outputs.h"
#include "verbs.h"

namespace scalyc::tool {
namespace {

void require_known_sizes(const driver::Output& output, const driver::SizeBudgets& budgets) {
  bool needs_object = budgets.flash || budgets.ram || budgets.stack || output.has_stack_usage ||
                      (budgets.workspace && output.kind != driver::Output::Kind::CSource);
  if (needs_object && !output.holds_object())
    throw driver::UsageError("budgets and -fstack-usage are read from an object: end the output in .o, .a or .so");
}

}  // namespace

Exit build(const Command& command) {
  driver::Output output = driver::choose_output(command.output, command.is_executable, command.options);
  output.has_stack_usage = command.writes_stack_usage;
  require_known_sizes(output, command.budgets);
  driver::Compilation compilation(command.options);
  auto [files, sizes] = driver::make_output(compilation, output, command.depfile);
  compilation.accept();
  if (Exit status = exit_for_overruns(command.budgets.overruns(sizes)); status != Exit::Success) return status;
  driver::write_files(files);
  for (const driver::OutputFile& file : files) compilation.log().note("wrote " + file.path.string());
  return Exit::Success;
}

}  // namespace scalyc::tool
