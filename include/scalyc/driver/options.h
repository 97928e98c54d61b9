// What the user asked for, on the command line and in the environment.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scalyc/check/check.h"
#include "scalyc/emit_c/emit_c.h"
#include "scalyc/emit_llvm/target.h"
#include "scalyc/passes/options.h"

namespace scalyc::driver {

using check::UsageError;

struct MessageOptions {
  bool warnings_are_errors = false;
  bool is_quiet = false;
  bool is_verbose = false;
  bool times_passes = false;
  bool is_json = false;
  bool has_color = false;
};

// What is left empty follows from the target.
struct Options {
  std::string path;
  check::Options model;
  std::string cpu = "generic";
  std::string triple;
  emit_llvm::FloatChoice floats;
  std::string gpu_arch = "sm_75";
  std::optional<passes::Effort> effort;
  std::optional<unsigned> lanes;
  std::optional<int64_t> frame_budget;
  emit_c::Dialect dialect = emit_c::Dialect::Gnu;
  interface::Style style;
  bool forbids_doubles = false;
  bool takes_reciprocals = false;
  passes::Libm libm = passes::Libm::Builtin;
  std::string printf_name;  // "none" for no prints
  bool has_line_tables = false;
  MessageOptions messages;

  // Takes "file.apsi" or "file.apsi:name,name". Throws UsageError.
  void set_model(const std::string& word);
  // As words of a command line: all that bears on an output, other than files, folders and chosen names.
  std::vector<std::string> spelled() const;
};

// The value of SCALY_NAME, or else of APSI_NAME. An empty one counts as unset.
std::optional<std::string> setting(std::string_view name);
// Whether that is set, to anything but 0.
bool is_switched_on(std::string_view name);

}  // namespace scalyc::driver
