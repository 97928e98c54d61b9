#include "scalyc/driver/outputs.h"
#include "verbs.h"

namespace scalyc::tool {

Exit show_assembly(const Command& command) {
  driver::Compilation compilation(command.options);
  compilation.check_for_display();
  interface::Interface interface = compilation.describe_interface();
  compilation.optimise();
  compilation.lower();
  compilation.accept();
  print(driver::make_listing(compilation, interface, emit_llvm::Format::Assembly));
  return Exit::Success;
}

}  // namespace scalyc::tool
