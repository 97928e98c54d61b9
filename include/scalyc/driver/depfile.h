// The rule by which Make and Ninja learn what an output is made from, as GCC writes it.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

#include "scalyc/check/check.h"
#include "scalyc/driver/output_files.h"

namespace scalyc::driver {

struct DepfileOptions {
  bool is_wanted = false;
  std::string path;                  // by default, the output's with .d for its extension
  std::vector<std::string> targets;  // as Make is to read them; by default, the output
  bool has_phony_targets = false;    // so that Make survives the removal of an input
};

// Throws UsageError for a name that Make's syntax cannot hold.
OutputFile make_depfile(const DepfileOptions& options, const std::filesystem::path& output,
                        llvm::ArrayRef<check::Result::Input> inputs);

}  // namespace scalyc::driver
