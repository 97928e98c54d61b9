// Functions that are the derivatives of others.
#pragma once

#include "calls.h"

namespace scalyc::check {

Value call_derivative(Frame& frame, const Known& derivative, std::vector<Argument> arguments);

// "spjac_g_z"
std::string output_name(const Derivative& derivative, const syntax::Function& function);

}  // namespace scalyc::check
