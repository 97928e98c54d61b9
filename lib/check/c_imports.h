// `use c`: a C file's functions and constants, as a module.
#pragma once

#include "builtins.h"
#include "scalyc/check/c_file.h"

namespace scalyc::check {

// Its parameters have C's names.
struct CBuiltin : Builtin {
  const CFunction* function = nullptr;
  std::string parameter_names;
  mutable std::optional<Closure> rule;  // from @derivative
};

// At the frame's position.
Scope* import_c_file(Frame& frame, const syntax::Import& import);

// Null unless the value is a C function.
const CBuiltin* as_c_function(const Value& value);

// In c_calls.cpp.
Value call_c_function(Frame& frame, const BuiltinCall& call);

}  // namespace scalyc::check
