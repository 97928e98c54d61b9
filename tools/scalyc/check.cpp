#include "verbs.h"

namespace scalyc::tool {

Exit check_model(const Command& command) {
  driver::Compilation compilation(command.options);
  compilation.check(check::Goal::Diagnose);
  // Some of what an export may not do shows only once its memory is planned.
  if (!compilation.module().exports.empty()) {
    compilation.module().programs.clear();
    compilation.describe_interface();
    compilation.optimise();
    compilation.lower();
  }
  compilation.accept();
  return Exit::Success;
}

}  // namespace scalyc::tool
