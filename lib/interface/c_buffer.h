#pragma once

#include <string>
#include <string_view>

#include "scalyc/interface/interface.h"

namespace scalyc::interface {

// A struct that owns `count` elements, which is a C expression.
std::string storage_struct(std::string_view name, std::string_view element, std::string_view count);

// A buffer's description, struct, macros and tables. `slot` is where the entry finds it: "arg[0]".
std::string declare_buffer(const Buffer& buffer, std::string_view slot);

}  // namespace scalyc::interface
