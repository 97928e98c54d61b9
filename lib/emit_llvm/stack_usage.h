#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "scalyc/interface/c_header.h"

namespace llvm {
class MachineFunction;
}

namespace scalyc::emit_llvm {

// The frames and calls of finished machine code, which include the calls that LLVM itself adds.
class StackUsage {
 public:
  void record(const llvm::MachineFunction& function);
  // For each function that is visible outside, the deepest path through the call graph.
  std::map<std::string, interface::Frame> worst_cases() const;

 private:
  struct Function {
    bool is_entry = false;
    int64_t frame_bytes = 0;
    std::set<std::string> callees;
  };
  class Search;

  std::map<std::string, Function> functions_;
};

}  // namespace scalyc::emit_llvm
