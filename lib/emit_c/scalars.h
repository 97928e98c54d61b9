// C for the operations on scalars.
#pragma once

#include <string>
#include <string_view>

#include "operand.h"
#include "vocabulary.h"

namespace scalyc::emit_c {

// The C operator that does the op, on scalars and on GNU vectors alike; empty if there is none.
std::string_view infix_operator(ir::Op op);

// The name of a function.
std::string square_root(Vocabulary& vocabulary, ir::Type type);

// Whether its expression binds as tightly as a name does.
bool is_call_or_element(ir::Op op);
// An expression for an op that ir::is_arithmetic.
std::string scalar_arithmetic(Vocabulary& vocabulary, ir::Op op, Operands operands, ir::Type result);

// `index` binds at least as tightly as a sum.
std::string element_address(const Operand& buffer, std::string_view index);
std::string scalar_load(Vocabulary& vocabulary, const Operand& buffer, std::string_view index);
std::string scalar_store(Vocabulary& vocabulary, const Operand& buffer, std::string_view index, std::string_view value);

std::string overlap_test(Vocabulary& vocabulary, Operands operands);

}  // namespace scalyc::emit_c
