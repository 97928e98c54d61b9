// Lowered IR to machine code, by way of LLVM IR.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "scalyc/emit_llvm/target.h"
#include "scalyc/interface/c_header.h"
#include "scalyc/ir/module.h"
#include "scalyc/passes/options.h"

namespace scalyc::emit_llvm {

enum class Format : uint8_t { Object, Assembly, LlvmIr };

struct MachineFunction {
  bool is_entry = false;
  int64_t frame_bytes = 0;
  bool has_variable_frame = false;  // only C has these two
  bool calls_through_pointers = false;
  std::set<std::string> callees;  // with those that LLVM itself adds
  std::set<std::string> data;
};

struct Code {
  std::string bytes;
  std::map<std::string, interface::Frame> frames;  // the worst case of each entry, by name; none for LLVM IR
  std::map<std::string, MachineFunction> functions;
};

// What goes into the code beside the module.
struct Extras {
  std::vector<std::string> bitcodes;  // of C that is linked in
  std::vector<std::string> exposed;   // the names in it that stay visible outside
  const Sources* lines = nullptr;     // for line tables, if they are wanted
  bool may_call_libm = false;         // else square roots that the CPU lacks come with the code
};

// Called after each stage, with its name.
using StageObserver = std::function<void(std::string_view)>;

// Emits the reachable functions. Only entries are visible outside, under their own names.
// Throws TargetError if the C cannot be linked in or assembled.
Code compile(const ir::Module& module, const Target& target, passes::Effort effort, Format format,
             const Extras& extras = {}, const StageObserver& observer = {});

}  // namespace scalyc::emit_llvm
