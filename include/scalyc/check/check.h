// Text to reference IR: names, specialisation, types, shapes and units, which are erased here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scalyc/ir/module.h"
#include "scalyc/support/diagnostics.h"
#include "scalyc/support/limits.h"
#include "scalyc/support/remark.h"

namespace scalyc::check {

class CReader;
struct CFile;

enum class Goal : uint8_t {
  Library,   // the module gets the exports
  Program,   // the module gets one program: the top-level statements
  Tests,     // the module gets a program for each test block
  Diagnose,  // checks all of those and every fully typed function; the module gets all three
};

struct Options {
  Goal goal = Goal::Diagnose;
  // The exports to keep, or all if empty. For Diagnose, a fully typed function may be named as well.
  std::vector<std::string> chosen;
  std::vector<std::string> definitions;  // NAME=VALUE
  std::vector<std::string> import_folders;
  ir::Scalar float_type = ir::Scalar::F64;
  bool contract = false;
  bool fast = false;
  uint64_t max_constant_steps = limits::constant_steps;
  bool column_major_matrices = false;  // in every export's buffers
  bool blas = false;
  unsigned lanes = 1;               // for native_info
  bool audits_derivatives = false;  // against finite differences
  CReader* c_reader = nullptr;      // for `use c`
  Remarks* remarks = nullptr;       // if they are wanted
};

struct Result {
  ir::Module module;  // meaningless after an error
  // Every source and data file, with the bytes that were used, and every place where an import was sought in vain.
  struct Input {
    std::string path;
    std::optional<std::string_view> contents;  // points into the Sources
  };
  std::vector<Input> inputs;
};

// A `chosen` or `definitions` entry that the model lacks, or that is malformed.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws FileError if the model itself cannot be read, and UsageError. Deep models need a stack of 256 MB.
Result check_model(const std::string& path, const Options& options, Sources& sources, Diagnostics& diagnostics);

}  // namespace scalyc::check
