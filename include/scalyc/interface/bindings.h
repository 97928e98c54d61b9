// What lets CasADi, acados and Python call the entries. `compiled` has an element for each entry.
#pragma once

#include "scalyc/interface/c_header.h"
#include "scalyc/interface/companion.h"

namespace scalyc::interface {

Companion casadi_queries(const Interface& interface, llvm::ArrayRef<CompiledExport> compiled);

struct PythonBinding {
  std::string module;                 // the text of STEM.py
  std::vector<Companion> companions;  // for STEM.so beside it
};

// `build` tells this library from others, so that the module can refuse one that is out of date.
PythonBinding bind_python(const Interface& interface, llvm::ArrayRef<CompiledExport> compiled, const ir::Module& module,
                          const Sources& sources, const Recipe& recipe, const std::string& stem, uint64_t build);

// Defines NAME_device, after the GPU runtime that it calls.
void add_device_entry(const Entry& entry, Companion& runtime);

}  // namespace scalyc::interface
