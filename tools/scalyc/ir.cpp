#include <fmt/format.h>

#include "scalyc/driver/outputs.h"
#include "scalyc/ir/text.h"
#include "verbs.h"

namespace scalyc::tool {
namespace {

void require_known_pass(const std::string& name) {
  std::vector<std::string_view> names = driver::pass_names();
  names.insert(names.begin(), "check");
  if (!llvm::is_contained(names, name))
    throw driver::UsageError(fmt::format("there is no pass '{}'; --after takes {}", name, fmt::join(names, ", ")));
}

}  // namespace

Exit show_ir(const Command& command) {
  driver::Compilation compilation(command.options);
  bool awaits_pass = !command.after_pass.empty();
  if (awaits_pass) require_known_pass(command.after_pass);
  // Printed at once, so that it can be read even if a later pass fails.
  compilation.observe([&](std::string_view pass, const ir::Module& module) {
    if (pass == command.after_pass && std::exchange(awaits_pass, false)) print(ir::print(module));
  });
  compilation.check_for_display();
  interface::Interface interface = compilation.describe_interface();
  compilation.optimise();
  compilation.lower();
  compilation.accept();

  if (awaits_pass) throw driver::UsageError(fmt::format("'{}' does not run with these options", command.after_pass));
  if (command.shows_llvm) {
    print(driver::make_listing(compilation, interface, emit_llvm::Format::LlvmIr));
  } else if (command.after_pass.empty()) {
    print(ir::print(compilation.module()));
  }
  return Exit::Success;
}

}  // namespace scalyc::tool
