// How names, numbers and users' text are written in C. Everything here is valid as C99, C11 and C++.
#pragma once

#include <string>
#include <string_view>

#include "scalyc/ir/type.h"
#include "scalyc/support/source.h"

namespace scalyc::interface {

// The name with each character that some C or C++ standard would refuse written as its code: "u2202".
std::string c_identifier(std::string_view name);

// Whether a keyword or the C library has the name.
bool is_reserved(std::string_view name);
// Whether it cannot even be the name of a field or a parameter.
bool is_keyword(std::string_view name);

// Text that is safe on one line of a block comment.
std::string comment_text(std::string_view text);
// C99 promises none longer, so the rest of a longer text is left out.
constexpr size_t longest_literal = 4095;
std::string string_literal(std::string_view text);

// "double", "int64_t"
std::string_view c_type(ir::Scalar scalar);
// What the pointers of an entry point to, given Export::common_element.
std::string_view c_pointee(ir::Scalar common_element);
// "int NAME(const double** arg, double** res, int* iw, double* w, int mem)"
std::string entry_signature(std::string_view name, ir::Scalar common_element);

// False for infinities and nans, for which C has no literals.
bool has_literal(ir::Scalar scalar, ir::Bits bits);
// The shortest text that reads back as the same bits. It may begin with a minus sign.
std::string c_literal(ir::Scalar scalar, ir::Bits bits);

// "model.apsi:12". The folder is left out, so that where a model lies changes no output.
std::string file_and_line(Span span, const Sources& sources);

}  // namespace scalyc::interface
