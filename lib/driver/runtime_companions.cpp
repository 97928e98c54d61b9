#include "runtime_companions.h"

#include <fmt/format.h>
#include <llvm/TargetParser/Triple.h>

#include "scalyc/ir/host.h"
#include "scalyc/support/files.h"

namespace scalyc::driver {
namespace {

constexpr std::string_view heap_for_source = R"(#if !defined(SCALY_MALLOC) && !defined(SCALY_FREE)
#include <stdlib.h>
#define SCALY_MALLOC malloc
#define SCALY_FREE free
#elif !defined(SCALY_MALLOC) || !defined(SCALY_FREE)
#error "define both SCALY_MALLOC and SCALY_FREE, or neither"
#endif
)";

// An object may be for a target whose headers this machine lacks.
constexpr std::string_view heap_for_object = R"(void* malloc(size_t);
void free(void*);
#define SCALY_MALLOC malloc
#define SCALY_FREE free
)";

std::string define_printf(const std::string& chosen, bool for_source) {
  std::string name = chosen.empty() ? "printf" : chosen;
  std::string declaration = for_source && name == "printf"
                                ? "#include <stdio.h>"
                                : fmt::format("SCALY_EXTERN int {}(const char*, ...);", name);
  return fmt::format("#ifndef SCALY_PRINTF\n{}\n#define SCALY_PRINTF {}\n#endif\n", declaration, name);
}

bool uses_threads(ir::Host function) { return function == ir::Host::Spread; }

}  // namespace

std::vector<interface::Companion> runtime_companions(llvm::ArrayRef<const ir::Module*> variants, const Options& options,
                                                     const emit_llvm::Target& target, bool for_source) {
  std::vector<interface::Companion> companions;
  auto add_if_called = [&](bool (*is_part)(ir::Host), std::string_view prelude,
                           std::initializer_list<std::string_view> files) {
    interface::Companion companion;
    for (const ir::Module* module : variants)
      for (ir::FunctionId id : module->reachable())
        if (std::optional<ir::Host> host = ir::find_host((*module)[id]); host && is_part(*host))
          companion.provides.push_back((*module)[id].name);
    if (companion.provides.empty()) return;
    companion.before = prelude;
    for (std::string_view file : files) companion.before += *embedded_file(file);
    companions.push_back(std::move(companion));
  };
  add_if_called(ir::is_print, define_printf(options.printf_name, for_source), {"host/print.c"});
  add_if_called(ir::is_heap, for_source ? heap_for_source : heap_for_object, {"host/heap.c"});
  add_if_called(uses_threads, !for_source && llvm::Triple(target.triple).isOSGlibc() ? "#define SCALY_GLIBC\n" : "",
                {"host/system.h", "host/threads.c"});
  return companions;
}

}  // namespace scalyc::driver
