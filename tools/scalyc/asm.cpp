#include "verbs.h"

namespace scalyc::tool {

Exit show_assembly(const Command& command) {
  driver::Compilation compilation(command.options);
  compilation.check_for_display();
  compilation.describe_interface();
  compilation.optimise();
  compilation.lower();
  compilation.accept();
  print(compilation.generate(emit_llvm::Format::Assembly).bytes);
  return Exit::Success;
}

}  // namespace scalyc::tool
