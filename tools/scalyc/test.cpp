#include <fmt/core.h>

#include "scalyc/support/text.h"
#include "verbs.h"

namespace scalyc::tool {

Exit test(const Command& command) {
  driver::Compilation compilation(command.options);
  compilation.check(check::Goal::Tests);
  const std::vector<ir::Program>& tests = compilation.module().programs;
  std::optional<emit_llvm::LoadedObject> code;
  if (command.engine == driver::Engine::Native && !tests.empty()) code.emplace(compilation.compile_to_run());
  if (command.engine == driver::Engine::Interpreter) compilation.require_interpretable();
  compilation.accept();

  size_t failed = 0;
  for (size_t i = 0; i < tests.size(); ++i) {
    bool has_passed = code ? driver::run_program(*code, i) : driver::interpret_program(compilation, i);
    print(fmt::format("{:6} {}\n", has_passed ? "ok" : "FAILED", printable(tests[i].test_name)));
    failed += has_passed ? 0 : 1;
  }
  print(fmt::format("{} passed, {} failed\n", tests.size() - failed, failed));
  return exit_for(failed == 0);
}

}  // namespace scalyc::tool
