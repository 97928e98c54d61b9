// What C sees of a model's exports. Every header and binding is written from this, so they agree on names.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scalyc/ir/module.h"

namespace scalyc::interface {

// That of the model's callers.
enum class Language : uint8_t { C, Cpp, Python };

struct Style {
  std::string prefix;  // empty, or an identifier
  Language language = Language::C;
  bool has_casadi_queries = false;
};

struct Buffer {
  ir::Port port;
  std::string name;                        // within its entry: "x", "energy_" or "state_in"
  std::string prefix;                      // of its type, macros and tables: "step_state_in"
  std::vector<std::string> offset_macros;  // one for each leaf of a record
  std::string shared_type;                 // of an earlier buffer with this name and layout, if it is to have that one

  std::string type() const { return prefix + "_t"; }
  std::string struct_tag() const { return shared_type.empty() ? type() : shared_type; }
};

struct Entry {
  std::string name;                      // the symbol
  ir::Scalar element = ir::Scalar::F64;  // what its pointers and its workspace count in; U8 stands for void
  std::vector<Buffer> inputs;
  std::vector<Buffer> outputs;
  std::vector<std::string> size_names;
  bool has_device_entry = false;  // NAME_device

  bool is_direct() const { return !size_names.empty(); }
};

struct Interface {
  Style style;
  std::vector<Entry> entries;                   // one for each of Module::exports, in order
  std::vector<ir::ExportedConstant> constants;  // under their C names
};

// Needs only the checked module. Throws ModelError for a name that C or C++ reserves or that would be declared twice,
// and for an export that CasADi is to call but cannot.
Interface describe(const ir::Module& module, const Style& style);

// "int NAME(int64_t N, const double* x, double* y)". It takes a name for each parameter, or none.
std::string direct_signature(const Entry& entry, llvm::ArrayRef<std::string> names);

}  // namespace scalyc::interface
