// The words that the printer and the parser share.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "scalyc/ir/function.h"

namespace scalyc::ir {

// Each is a token of its own, spaces aside.
constexpr std::string_view delimiters = " \t\r\n,:=(){}";

constexpr std::array<std::pair<std::string_view, bool Signature::*>, 7> function_traits = {{
    {"pure", &Signature::is_pure},
    {"primitive", &Signature::is_primitive},
    {"cold", &Signature::is_cold},
    {"recursive", &Signature::is_recursive},
    {"distinct", &Signature::distinct_buffers},
    {"spread", &Signature::is_spread},
    {"callback", &Signature::is_callback},
}};

constexpr std::array<std::pair<std::string_view, Flags>, 8> flag_words = {{
    {"contract", {.contract = true}},
    {"fast", {.fast = true}},
    {"independent", {.independent = true}},
    {"unlikely", {.unlikely = true}},
    {"parallel", {.parallel = true}},
    {"chunk", {.chunk = true}},
    {"one_group", {.one_group = true}},
    {"gpu", {.gpu = true}},
}};

inline Flags merged(Flags a, Flags b) {
  return {a.contract || b.contract, a.fast || b.fast,   a.independent || b.independent, a.unlikely || b.unlikely,
          a.parallel || b.parallel, a.chunk || b.chunk, a.one_group || b.one_group,     a.gpu || b.gpu};
}

inline bool includes(Flags flags, Flags part) { return merged(flags, part) == flags; }

}  // namespace scalyc::ir
