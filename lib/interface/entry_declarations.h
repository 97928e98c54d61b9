// The parts of a header that depend on its language.
#pragma once

#include <string>

#include "scalyc/interface/interface.h"

namespace scalyc::interface {

// Each gives the entry's prototype, buffers and typed call, which follow its macros and its error messages.
std::string declare_in_c(const Entry& entry);
std::string declare_in_cpp(const Entry& entry);

// What the two share. The prototype's line begins with `linkage`.
std::string prototype(const Entry& entry, std::string_view linkage);
// The signature of NAME_device, from that of NAME.
std::string with_stream(const Entry& entry, std::string signature, std::string_view stream);
std::string_view workspace_element(const Entry& entry);

}  // namespace scalyc::interface
