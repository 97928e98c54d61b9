// What C sees of a model's exports. Every header and binding is written from this, so they agree on names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scalyc/ir/module.h"

namespace scalyc::interface {

struct Buffer {
  ir::Port port;
  std::string name;                        // within its entry: "x", "energy_" or "state_in"
  std::string prefix;                      // of its type, macros and tables: "step_state_in"
  std::vector<std::string> offset_macros;  // one for each leaf of a record

  std::string type() const { return prefix + "_t"; }
};

struct Entry {
  std::string name;                      // the symbol
  ir::Scalar element = ir::Scalar::F64;  // what its pointers and its workspace count in; U8 stands for void
  std::vector<Buffer> inputs;
  std::vector<Buffer> outputs;
};

struct Interface {
  std::vector<Entry> entries;                   // one for each of Module::exports, in order
  std::vector<ir::ExportedConstant> constants;  // under their C names
};

// Needs only the checked module. The prefix must be empty or an identifier.
// Throws ModelError for a name that C or C++ reserves, or that would be declared twice.
Interface describe(const ir::Module& module, std::string_view prefix);

}  // namespace scalyc::interface
