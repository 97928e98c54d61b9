#pragma once

#include <memory>
#include <string>

#include "operand.h"
#include "scalyc/ir/module.h"
#include "vocabulary.h"

namespace scalyc::emit_c {

// How a dialect writes vectors.
class Vectors {
 public:
  struct Definition {
    std::string statement;
    ir::Type held;
  };

  virtual ~Vectors() = default;

  // What C keeps a value in when it passes into or out of a region or a function.
  virtual ir::Type held_type(ir::Type type) const = 0;
  // An expression for the whole vector.
  virtual std::string as(const Operand& vector, ir::Type held) = 0;
  virtual std::string lane(const Operand& vector, std::string_view index) const = 0;
  // Declares the variable `name` as the result of an op that takes or gives a vector.
  virtual Definition define(const std::string& name, ir::Op op, Operands operands, ir::Type result) = 0;
  virtual std::string store(const Operand& buffer, const Operand& index, const Operand& vector) = 0;
};

// GCC's and Clang's vector types. A Bool is a lane of all ones or all zeros, as wide as what was compared.
std::unique_ptr<Vectors> gnu_vectors(Vocabulary& vocabulary, const ir::Module& module);

// Structs of lanes, and a loop for each op.
std::unique_ptr<Vectors> lane_loops(Vocabulary& vocabulary);

}  // namespace scalyc::emit_c
