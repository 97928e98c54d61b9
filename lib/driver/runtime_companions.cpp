#include "runtime_companions.h"

#include <fmt/format.h>
#include <llvm/TargetParser/Triple.h>

#include "scalyc/interface/bindings.h"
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

std::string host_files(std::initializer_list<std::string_view> names) {
  std::string text;
  for (std::string_view name : names) text += *embedded_file(fmt::format("host/{}", name));
  return text;
}

std::string gpu_runtime() {
  return fmt::format(
      "{}#if defined(SCALY_POSIX) && defined(__linux__) && defined(__LP64__)\n{}#else\n{}#endif\n",
      host_files({"gpu/protocol.h"}),
      host_files({"gpu/driver.c", "gpu/memory.c", "gpu/mirrors.c", "gpu/calls.c", "gpu/launch.c", "gpu/library.c"}),
      host_files({"gpu/absent.c"}));
}

bool is_spread(ir::Host function) { return function == ir::Host::Spread; }

}  // namespace

std::vector<interface::Companion> runtime_companions(llvm::ArrayRef<const ir::Module*> variants,
                                                     const interface::Interface& interface, const Options& options,
                                                     const emit_llvm::Target& target, bool for_source) {
  std::vector<interface::Companion> companions;
  auto add_if_called = [&](bool (*is_part)(ir::Host), std::string text) {
    interface::Companion companion;
    for (const ir::Module* module : variants)
      for (ir::FunctionId id : module->reachable())
        if (std::optional<ir::Host> host = ir::find_host((*module)[id]); host && is_part(*host))
          companion.provides.push_back((*module)[id].name);
    if (companion.provides.empty()) return false;
    companion.before = std::move(text);
    companions.push_back(std::move(companion));
    return true;
  };
  add_if_called(ir::is_print, define_printf(options.printf_name, for_source) + host_files({"print.c"}));
  add_if_called(ir::is_heap, std::string(for_source ? heap_for_source : heap_for_object) + host_files({"heap.c"}));
  std::string threads = !for_source && llvm::Triple(target.triple).isOSGlibc() ? "#define SCALY_GLIBC\n" : "";
  threads += host_files({"system.h", "threads.c"});
  // The GPU runtime copies on all cores.
  if (!add_if_called(ir::is_gpu, threads + gpu_runtime())) {
    add_if_called(is_spread, threads);
    return companions;
  }
  companions.back().provides.emplace_back("scaly_spread");
  for (const interface::Entry& entry : interface.entries)
    if (entry.has_device_entry) add_device_entry(entry, companions.back());
  return companions;
}

}  // namespace scalyc::driver
