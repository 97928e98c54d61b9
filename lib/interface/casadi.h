#pragma once

#include <string>

#include "scalyc/interface/interface.h"

namespace scalyc::interface {

// Throws ModelError.
void require_fit_for_casadi(const ir::Export& exported);

// For a header. Only C source can still be built with another casadi_int.
std::string declare_casadi_queries(const Interface& interface, bool is_for_source);

}  // namespace scalyc::interface
