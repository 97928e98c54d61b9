// What a model costs in memory, in bytes, and what it may cost.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scalyc/driver/compilation.h"

namespace scalyc::driver {

struct SizeReport {
  struct Export {
    std::string name;
    int64_t flash = 0;  // of all that it reaches, which other exports may share
    interface::Frame stack;
    int64_t workspace = 0;
    int64_t buffers = 0;  // its inputs and outputs of fixed size
  };
  struct Symbol {
    std::string name;
    int64_t flash = 0;
    int64_t frame = 0;  // of a function
  };

  std::string target;
  std::string cpu;
  int64_t flash = 0;
  int64_t ram = 0;
  std::vector<std::string> undefined;
  std::vector<Export> exports;
  std::vector<Symbol> functions;  // the largest first, as are the tables
  std::vector<Symbol> tables;
  std::string stack_usage;  // as GCC's -fstack-usage writes it
};

// For C source there is no `object`, and only the exports' workspaces and buffers are known.
SizeReport report_sizes(const Compilation& compilation, const interface::Interface& interface,
                        llvm::ArrayRef<interface::CompiledExport> compiled, const emit_llvm::Code* object);

struct SizeBudgets {
  std::optional<int64_t> flash;
  std::optional<int64_t> ram;
  std::optional<int64_t> stack;  // of each export, as is the workspace
  std::optional<int64_t> workspace;

  // A sentence for each one that is exceeded.
  std::vector<std::string> overruns(const SizeReport& report) const;
};

}  // namespace scalyc::driver
